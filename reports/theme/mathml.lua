-- Writes the MathML that the HTML shows as Typst, so that both formats say the same.
-- Pandoc's own Typst misplaces the scripts of norms and fractions, and the limits of \underset.
local tex = require("tex")
local mathml = {}

local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"' }
local ABOVE = {
  ["⏞"] = "overbrace(%s)",
  ["⎴"] = "overbracket(%s)",
  ["¯"] = "overline(%s)",
  ["‾"] = "macron(%s)",
  ["→"] = "arrow(%s)",
  ["←"] = "arrow.l(%s)",
}
local BELOW = { ["⏟"] = "underbrace(%s)", ["⎵"] = "underbracket(%s)", ["_"] = "underline(%s)" }
local ENCLOSED = {
  box = "boxed(%s)",
  updiagonalstrike = "cancel(%s)",
  downdiagonalstrike = "cancel(%s, inverted: #true)",
}
local COLOURS = {
  red = "d7191c",
  blue = "0000ff",
  green = "008000",
  orange = "e66100",
  purple = "800080",
  violet = "9400d3",
  magenta = "d000d0",
  cyan = "00a0b0",
  teal = "008080",
  brown = "a52a2a",
  gray = "808080",
  grey = "808080",
  darkgreen = "006400",
  darkblue = "00008b",
}
-- Typst would space these as relations or operators.
local ORDINARY = {
  ["|"] = true,
  ["‖"] = true,
  ["/"] = true,
  ["⊤"] = true,
  ["⊥"] = true,
  ["."] = true,
  ["\\"] = true,
}
-- Joins with no space, which Typst would keep beside a word.
local JOIN = "/**/"

local function parse(text)
  local open = { {} }
  for closing, tag, attributes, content in text:gmatch("<(/?)(%w+)([^>]*)>([^<]*)") do
    if closing == "" then
      local node = { tag = tag }
      node.text = content:gsub("&#(%d+);", function(code) return utf8.char(tonumber(code)) end)
      node.text = node.text:gsub("&(%a+);", ENTITIES)
      for name, value in attributes:gmatch('(%w+)="(.-)"') do
        node[name] = value
      end
      table.insert(open[#open], node)
      if not attributes:match("/$") then table.insert(open, node) end
    else
      table.remove(open)
    end
  end
  return open[1]
end

local function quoted(text) return '"' .. text:gsub('[\\"]', "\\%0") .. '"' end

local function symbol(text)
  if text:match("^[a-zA-Z]$") then return text end
  return ("\\u{%x}"):format(utf8.codepoint(text == "*" and "∗" or text))
end

local write
local writers = {}

local function write_all(nodes, separator)
  local parts = pandoc.List(nodes):map(write):filter(function(part) return part ~= "" end)
  return table.concat(parts, separator or JOIN)
end

local function argument(node)
  local text = write(node)
  return text == "" and "zws" or text
end

function writers.mi(node)
  local length = utf8.len(node.text)
  if length == 0 or node.text == "\u{2061}" then return "" end
  if length > 1 and node.text:match("\u{338}$") then
    return ('class("relation", %s)'):format(quoted(node.text))
  end
  if length > 1 then return ("op(%s)"):format(quoted(node.text)) end
  if node.minsize then
    return ("lr(%s, size: #%sem)"):format(
      symbol(node.text),
      tonumber(node.minsize:match("[%d.]+")) / 100
    )
  end
  if node.stretchy == "true" then
    return (node.form == "infix" and "mid(%s)" or "%s"):format(symbol(node.text))
  end
  if ORDINARY[node.text] then return ('class("normal", %s)'):format(symbol(node.text)) end
  return (node.mathvariant == "normal" and "upright(%s)" or "%s"):format(symbol(node.text))
end
writers.mo = writers.mi

-- A space at either end of a text is also there as an element of its own.
function writers.mtext(node) return ("upright(%s)"):format(quoted(node.text:match("^ *(.-) *$"))) end

function writers.mn(node) return quoted(node.text) end
function writers.mspace(node) return ("#h(%.3fem);"):format(tonumber(node.width:sub(1, -3)) or 0) end
function writers.msqrt(node) return ("sqrt(%s)"):format(argument({ table.unpack(node) })) end
function writers.mroot(node) return ("root(%s, %s)"):format(argument(node[2]), argument(node[1])) end
function writers.mphantom(node) return ("std.hide(%s)"):format(argument({ table.unpack(node) })) end

function writers.menclose(node)
  return (ENCLOSED[node.notation] or "cancel(%s, cross: #true)"):format(
    argument({ table.unpack(node) })
  )
end

function writers.mstyle(node)
  local style = ({ ["true"] = "display(%s)", ["false"] = "inline(%s)" })[node.displaystyle] or "%s"
  return style:format(argument({ table.unpack(node) }))
end

function writers.mfrac(node)
  local form = node.linethickness == "0" and "vec(delim: #none, %s, %s)" or "frac(%s, %s)"
  return form:format(argument(node[1]), argument(node[2]))
end

function writers.mrow(node)
  local first, last = node[1] or {}, node[#node] or {}
  if first.tag == "mtext" and first.text:find(tex.COLOUR, 1, true) == 1 then
    local colour, body =
      COLOURS[first.text:sub(#tex.COLOUR + 1)], argument({ table.unpack(node, 2) })
    return colour and ('text(fill: #rgb("%s"), %s)'):format(colour, body) or body
  end
  if last.text == "\u{2061}" and #node == 2 and first.tag == "mi" then
    return ("op(%s)"):format(quoted(first.text))
  end
  local opens = first.stretchy == "true" and not first.minsize
  local closes = last.stretchy == "true" and not last.minsize
  if not (opens or closes) then return write_all(node) end
  return ("lr(%s%s%s)"):format(
    opens and "" or "zws" .. JOIN,
    write_all(node),
    closes and "" or JOIN .. "zws"
  )
end

local function attach(placing, base, below, above)
  local scripts = (below and ", b: " .. argument(below) or "")
    .. (above and ", t: " .. argument(above) or "")
  local body = argument(base)
  if placing == "limits" and (base.text == "→" or base.text == "←") then
    body = ("stretch(%s)"):format(body)
  end
  return ("attach(%s(%s)%s)"):format(placing, body, scripts)
end

function writers.msub(node) return attach("scripts", node[1], node[2]) end
function writers.msup(node) return attach("scripts", node[1], nil, node[2]) end
function writers.msubsup(node) return attach("scripts", node[1], node[2], node[3]) end
function writers.munderover(node) return attach("limits", node[1], node[2], node[3]) end

function writers.munder(node)
  local form = node[2].accent and BELOW[node[2].text]
  return form and form:format(argument(node[1])) or attach("limits", node[1], node[2])
end

function writers.mover(node)
  local mark = node[2].accent == "true" and utf8.len(node[2].text) == 1 and node[2].text
  if not mark then return attach("limits", node[1], nil, node[2]) end
  return (ABOVE[mark] or "accent(%s, " .. symbol(mark) .. ")"):format(argument(node[1]))
end

local function is_aligned(rows)
  local style = rows[1] and rows[1][1] and rows[1][1].style or ""
  return style:find("padding-right: 0", 1, true)
end

local function aligned_row(row)
  local cells = pandoc.List(row):map(function(cell) return write_all(cell) end)
  for at = 3, #cells, 2 do
    cells[at] = "wide " .. cells[at]
  end
  return "zws " .. table.concat(cells, " &" .. JOIN)
end

function writers.mtable(node)
  local rows = pandoc.List(node):map(function(row)
    if is_aligned(node) then return ("display(%s)"):format(aligned_row(row)) end
    return table.concat(
      pandoc.List(row):map(
        function(cell)
          return (
            ({ left = "&" .. JOIN .. "%s", right = "%s" .. JOIN .. "&" })[cell.columnalign] or "%s"
          ):format(argument(cell))
        end
      ),
      ", "
    )
  end)
  return ("mat(delim: #none, column-gap: #1em, row-gap: #0.4em, %s)"):format(
    table.concat(rows, "; ")
  )
end

function write(node) return (writers[node.tag] or write_all)(node) end

-- The formula in Typst's mathematics, and whether it has several lines.
function mathml.to_typst(text, is_display)
  local root = parse(text)
  while #root == 1 and (root.tag == nil or root.tag == "mrow") do
    root = root[1]
  end
  local is_lines = root.tag == "mtable"
    and (is_aligned(root) or not pandoc.List(root):find_if(function(row) return #row > 1 end))
  if not (is_display and is_lines) then return write(root), false end
  -- As lines of the equation itself, a long derivation can go on to the next page.
  return table.concat(pandoc.List(root):map(aligned_row), " \\ "), true
end

-- The MathML with the colours that `tex` noted.
function mathml.with_colours(text)
  return (
    text:gsub(
      ("<mrow><mtext[^>]*>&#%d;(%%w*)</mtext>"):format(utf8.codepoint(tex.COLOUR)),
      function(name)
        return COLOURS[name] and ('<mrow style="color: #%s">'):format(COLOURS[name]) or "<mrow>"
      end
    )
  )
end

return mathml
