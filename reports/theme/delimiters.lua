-- Formulas that LaTeX and Jupyter read and Quarto doesn't: \(x^2\), \[x^2\], $ x^2 $ with spaces,
-- and $$ around blank lines.
--
-- Pandoc has read these as prose, and dropped some of their characters. So each is taken from the
-- source, and put where the prose has the same outline: the characters that Markdown leaves alone.
local findings = require("findings")
local delimiters = {}

local function outline(text) return (text:gsub("[%s\\*_^~'\".\128-\255+-]", "")) end

local function formulas_in_source()
  local found = {}
  local function add(kind, opening, text, closing)
    local is_formula = text:match("\\%a")
      or text:match("[=^]")
      or (opening == "$" and text:match("_"))
    if not is_formula or text:find("`", 1, true) then return end
    local key = outline(opening .. text .. closing)
    found[key] = found[key] or pandoc.List()
    found[key]:insert({ kind = kind, text = text })
  end
  for _, source in ipairs(findings.texts()) do
    source = source:gsub("```.-```", "`"):gsub("\\\\", "\1")
    local function typed(text) return (text:gsub("\1", "\\\\")) end
    for text in source:gmatch("\\%[(.-)\\%]") do
      add("DisplayMath", "[", typed(text), "]")
    end
    for text in source:gmatch("\\%((.-)\\%)") do
      add("InlineMath", "(", typed(text), ")")
    end
    -- Displayed formulas go first, so that the dollar signs left pair up. $5 to $10 is no formula.
    source = source:gsub("\\%$", "`"):gsub("%$%$(.-)%$%$", function(text)
      if text:match("\n%s*\n") then add("DisplayMath", "$$", typed(text), "$$") end
      return "`"
    end)
    for paragraph in (source .. "\n\n"):gmatch("(.-)\n%s*\n") do
      for text, after in paragraph:gmatch("%$([^$]+)%$(%d?)") do
        if after == "" and (text:match("^%s") or text:match("%s$")) then
          add("InlineMath", "$", typed(text), "$")
        end
      end
    end
  end
  return found
end

local function outline_of(inline)
  if inline.t == "Math" or inline.t == "Code" then return "`" end
  if inline.text then return outline(inline.text) end
  return inline.content and inline.t ~= "Note" and table.concat(inline.content:map(outline_of))
    or ""
end

local function restore(inlines, key, formulas)
  local pieces, ends, whole = pandoc.List(), {}, ""
  for _, inline in ipairs(inlines) do
    if inline.t ~= "Str" then pieces:insert(inline) end
    for character in (inline.t == "Str" and inline.text or ""):gmatch(utf8.charpattern) do
      pieces:insert(pandoc.Str(character))
    end
  end
  for at, piece in ipairs(pieces) do
    whole = whole .. outline_of(piece)
    ends[at] = #whole
  end
  local from, to = whole:find(key, 1, true)
  local first, last
  for at, piece in ipairs(pieces) do
    if piece.t == "Str" and ends[at] == from then first = first or at end
    if piece.t == "Str" and ends[at] == to then last = last or at end
  end
  if not (first and last) then return nil end
  -- Formulas of one outline come in the source's order.
  local formula = #formulas > 1 and formulas:remove(1) or formulas[1]
  local restored = pandoc.Inlines({})
  for at, piece in ipairs(pieces) do
    local before = restored[#restored]
    if at == first then
      restored:insert(pandoc.Math(formula.kind, formula.text))
    elseif at < first or at > last then
      if before and before.t == "Str" and piece.t == "Str" then
        before.text = before.text .. piece.text
      else
        restored:insert(piece)
      end
    end
  end
  return restored
end

-- Joins the paragraphs into which blank lines have cut a formula.
local function join_paragraphs(blocks, found)
  local function inlines_of(block)
    if block.text then return pandoc.Inlines({ pandoc.RawInline("tex", block.text) }) end
    local is_prose = block.t == "Para" or block.t == "Plain" or block.t == "BulletList" -- A line may start with +.
    return is_prose and pandoc.utils.blocks_to_inlines({ block })
      or pandoc.Inlines({ pandoc.Code("") })
  end
  local outlines = blocks:map(
    function(block) return table.concat(inlines_of(block):map(outline_of)) end
  )
  for key in pairs(found) do
    local from, to = table.concat(outlines):find(key, 1, true)
    local at, start = 1, 1
    while from and start + #outlines[at] <= from do
      at, start = at + 1, start + #outlines[at]
    end
    while from and start + #outlines[at] <= to do
      blocks[at] = pandoc.Para(
        inlines_of(blocks[at]) .. { pandoc.Space() } .. inlines_of(blocks:remove(at + 1))
      )
      outlines[at] = outlines[at] .. table.remove(outlines, at + 1)
    end
  end
  return blocks
end

function delimiters.restore(blocks)
  local found = formulas_in_source()
  if not next(found) then return blocks end
  return blocks:walk({ Blocks = function(each) return join_paragraphs(each, found) end }):walk({
    Inlines = function(inlines)
      local whole = table.concat(inlines:map(outline_of))
      for key, formulas in pairs(found) do
        local restored = whole:find(key, 1, true) and restore(inlines, key, formulas)
        while restored do
          inlines, restored = restored, restore(restored, key, formulas)
        end
      end
      return inlines
    end,
  })
end

return delimiters
