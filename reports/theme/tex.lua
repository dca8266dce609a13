-- Rewrites the mathematics that people type for LaTeX or MathJax into the part that Pandoc reads.
local tex = {}

-- Pandoc's mathematics has no colour, so a group that starts with this text names its own.
tex.COLOUR = "\u{E000}"

local function set(words)
  local members = {}
  for word in words:gmatch("%S+") do
    members["\\" .. word] = true
  end
  return members
end

local SPELLINGS = {
  ["\\|"] = "\\Vert",
  ['"'] = "\\text{”}",
  ["`"] = "\\text{‘}",
  ["#"] = "\\#",
  ["$"] = "",
  ["\\"] = "",
  ["\\\n"] = "\\ ",
  ["\\\t"] = "\\ ",
  ["\\/"] = "",
  ["\\-"] = "",
}
for name, spelling in pairs({
  mathbbm = "\\mathbb",
  mathbbold = "\\mathbb",
  mathbbmss = "\\mathbb",
  Bbb = "\\mathbb",
  bold = "\\mathbf",
  boldmath = "",
  mathnormal = "\\mathit",
  frak = "\\mathfrak",
  cfrac = "\\dfrac",
  nicefrac = "\\tfrac",
  sfrac = "\\tfrac",
  dbinom = "\\binom",
  tbinom = "\\binom",
  hphantom = "\\phantom",
  sout = "\\cancel",
  widecheck = "\\check",
  widebar = "\\overline",
  thinspace = "\\,",
  negthinspace = "\\!",
  thickspace = "\\;",
  space = "\\ ",
  hfill = "\\quad",
  enskip = "\\enspace",
  nobreakspace = "\\ ",
  negmedspace = "\\!",
  negthickspace = "\\!",
  R = "\\mathbb{R}",
  N = "\\mathbb{N}",
  Z = "\\mathbb{Z}",
  Q = "\\mathbb{Q}",
  C = "\\mathbb{C}",
  Reals = "\\mathbb{R}",
  reals = "\\mathbb{R}",
  infin = "\\infty",
  isin = "\\in",
  empty = "\\emptyset",
  rarr = "\\to",
  larr = "\\gets",
  Rarr = "\\Rightarrow",
  plusmn = "\\pm",
  exist = "\\exists",
  S = "\\text{§}",
  P = "\\text{¶}",
  qed = "\\square",
  degree = "{}^\\circ",
  textdegree = "{}^\\circ",
  surd = "\\text{√}",
  vcentcolon = ":",
  textbackslash = "\\backslash",
  centernot = "\\not",
  argmin = "\\operatorname*{arg\\,min}",
  argmax = "\\operatorname*{arg\\,max}",
  varliminf = "\\liminf",
  varlimsup = "\\limsup",
  sgn = "\\operatorname{sgn}",
  bigm = "\\big",
  Bigm = "\\Big",
  biggm = "\\bigg",
  Biggm = "\\Bigg",
  newline = "\\\\",
  cr = "\\\\",
  tabularnewline = "\\\\",
  LaTeX = "\\text{LaTeX}",
  TeX = "\\text{TeX}",
}) do
  SPELLINGS["\\" .. name] = spelling
end

local FONTS = {
  ["\\rm"] = "\\mathrm",
  ["\\bf"] = "\\mathbf",
  ["\\it"] = "\\mathit",
  ["\\sf"] = "\\mathsf",
  ["\\tt"] = "\\mathtt",
  ["\\cal"] = "\\mathcal",
  ["\\scr"] = "\\mathscr",
  ["\\mit"] = "\\mathit",
  ["\\em"] = "\\mathit",
}
local TEXTS = {
  ["\\text"] = "\\text",
  ["\\textrm"] = "\\text",
  ["\\textnormal"] = "\\text",
  ["\\textup"] = "\\text",
  ["\\textsc"] = "\\text",
  ["\\mbox"] = "\\text",
  ["\\hbox"] = "\\text",
  ["\\textbf"] = "\\textbf",
  ["\\textit"] = "\\textit",
  ["\\emph"] = "\\textit",
  ["\\textsl"] = "\\textit",
  ["\\texttt"] = "\\texttt",
  ["\\textsf"] = "\\textsf",
}
local BETWEEN = {
  ["\\over"] = "\\frac{%s}{%s}",
  ["\\choose"] = "\\binom{%s}{%s}",
  ["\\atop"] = "\\substack{%s \\\\ %s}",
}
-- What only sizes or places its neighbours, and what also takes an argument.
local LAYOUT = set([[tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge
  nonumber notag mathstrut strut allowbreak nobreak displaybreak linebreak centering noindent
  qedhere protect relax hline hdashline toprule midrule bottomrule smash mathclap mathllap
  mathrlap clap llap rlap shoveleft shoveright lefteqn vcenter mathlarger mathsmaller ensuremath
  textstyle smallskip medskip bigskip]])
local LAYOUT_OF_ONE = set("vspace vphantom cline noalign require raisebox scalebox")
local LENGTHS = set("hspace kern mkern hskip mskip")
local EMS =
  { em = 1, ex = 0.43, pt = 0.1, px = 0.075, mm = 0.28, cm = 2.8, ["in"] = 7.2, mu = 1 / 18 }
local ENVIRONMENTS = {
  align = "aligned",
  flalign = "aligned",
  alignat = "aligned",
  alignedat = "aligned",
  split = "aligned",
  eqnarray = "aligned",
  gather = "gathered",
  multline = "gathered",
  dcases = "cases",
  subarray = "array",
  tabular = "array",
}
local WRAPPERS =
  { equation = true, displaymath = true, math = true, subequations = true, center = true }

-- A list of commands, characters, groups (lists) and environments (lists with a name).
local function parse(text)
  local open, at = { {} }, 1
  while at <= #text do
    local token = text:match("^\\begin%s*%b{}", at)
      or text:match("^\\end%s*%b{}", at)
      or text:match("^\\[a-zA-Z]+", at)
      or text:match("^\\?" .. utf8.charpattern, at)
    at = at + #token
    if token == "%" and text:find("\n", at) and not text:sub(1, at - 2):match("%d$") then
      at = text:find("\n", at) + 1 -- A comment. After a number, or on the last line, it is a per cent.
    elseif token == "{" or token:match("^\\begin%s*{") then
      local group = { name = token:match("{%s*(%a+)") }
      table.insert(open[#open], group)
      table.insert(open, group)
    elseif (token == "}" or token:match("^\\end%s*{")) and #open > 1 then
      table.remove(open)
    else
      table.insert(open[#open], token == "%" and "\\%" or token)
    end
  end
  return open[1]
end

local function is_space(item) return type(item) == "string" and item:match("^[ \t\r\n]$") end

local function as_typed(item)
  if type(item) ~= "table" then return item or "" end
  return table.concat(
    pandoc
      .List(item)
      :map(function(each) return type(each) == "table" and "{" .. as_typed(each) .. "}" or each end)
  )
end

-- These take what they name off the front of a list.
local function take(items)
  while is_space(items[1]) do
    table.remove(items, 1)
  end
  return table.remove(items, 1)
end

local function take_argument(items)
  local item = take(items)
  if item == "*" then item = take(items) end
  return type(item) == "table" and item or { item }
end

local function take_option(items)
  if items[1] ~= "[" then return end
  repeat
  until (table.remove(items, 1) or "]") == "]"
end

local function take_rest_of_cell(items)
  local rest, depth = {}, 0
  while items[1] do
    depth = depth + (items[1] == "\\left" and 1 or items[1] == "\\right" and -1 or 0)
    if depth < 0 or (depth == 0 and (items[1] == "&" or items[1] == "\\\\")) then break end
    table.insert(rest, table.remove(items, 1))
  end
  return rest
end

local function take_length(items)
  local length = as_typed(take_argument(items))
  while length:match("^[-%d.]+%s*%a?$") and items[1] do
    length = length .. as_typed(take(items))
  end
  local amount, unit = length:match("(%-?[%d.]+)%s*(%a%a)")
  return (tonumber(amount or "") or 1) * (EMS[unit] or 1)
end

local rewrite

local function coloured(name, body)
  return ("{\\text{%s%s}{%s}}"):format(tex.COLOUR, as_typed(name):gsub("%W", ""):lower(), body)
end

-- Pandoc's \text holds plain words alone, so anything else in one is set beside it.
local function rewrite_text(command, items, labels)
  local parts, words = {}, ""
  local function add(part)
    table.insert(parts, (words ~= "" and ("%s{%s}"):format(command, words) or "") .. part)
    words = ""
  end
  while items[1] do
    local item = table.remove(items, 1)
    if item == "$" or item == "\\(" then
      local inner = {}
      while items[1] and items[1] ~= "$" and items[1] ~= "\\)" do
        table.insert(inner, table.remove(items, 1))
      end
      table.remove(items, 1)
      add(rewrite(inner, labels))
    elseif type(item) == "table" then
      add(rewrite_text(command, item, labels))
    elseif TEXTS[item] then
      add(rewrite_text(TEXTS[item], take_argument(items), labels))
    elseif FONTS[item] then
      add("")
      command = TEXTS["\\text" .. item:sub(2)] or command
    elseif item == "~" or item == "\\\\" or item:match("^\\[%s,;:]$") or is_space(item) then
      words = words .. " "
    elseif item:match("^\\%a") then
      local call = { item }
      while type(items[1]) == "table" do
        table.insert(call, table.remove(items, 1))
      end
      add(rewrite(call, labels))
    else
      words = words .. item:gsub("^[_&#]$", "\\%0")
    end
  end
  add("")
  return "{" .. table.concat(parts) .. "}"
end

local function rewrite_environment(items, labels)
  local name = items.name
  items.name = nil
  if WRAPPERS[name] then return rewrite(items, labels) end
  local columns = ""
  if name == "alignat" or name == "alignedat" then take_argument(items) end
  if (ENVIRONMENTS[name] or name) == "array" then
    take_option(items)
    columns =
      as_typed(take_argument(items)):gsub("[pmb]%b{}", "l"):gsub("[@!<>]%b{}", ""):gsub(":", "")
    columns = "{" .. (columns:match("[lcr]") and columns or "c") .. "}"
  end
  local body = rewrite(items, labels, true):gsub("\\\\%s*$", "")
  if name == "eqnarray" then body = body:gsub("&([^&]-)&(.-)", "&%1 %2") end
  if name == "rcases" then
    return "\\left.\\begin{array}{ll}" .. body .. "\\end{array}\\right\\}"
  end
  name = ENVIRONMENTS[name] or name
  return ("\\begin{%s}%s %s\\end{%s}"):format(name, columns, body, name)
end

local function rewrite_command(command, items, labels)
  if FONTS[command] then
    return ("%s{%s}"):format(FONTS[command], rewrite(take_rest_of_cell(items), labels))
  elseif TEXTS[command] then
    return rewrite_text(TEXTS[command], take_argument(items), labels)
  elseif command == "\\fbox" or command == "\\framebox" then
    return "\\boxed" .. rewrite_text("\\text", take_argument(items), labels)
  elseif command == "\\color" or command == "\\textcolor" or command == "\\colorbox" then
    take_option(items)
    local name = take_argument(items)
    local body = command == "\\color" and take_rest_of_cell(items) or take_argument(items)
    if command == "\\colorbox" then return "\\boxed" .. rewrite_text("\\text", body, labels) end
    return coloured(name, rewrite(body, labels))
  elseif command == "\\ref" or command == "\\eqref" then
    local label = as_typed(take_argument(items))
    if not labels[label] then return command .. "{" .. label .. "}" end
    return (command == "\\ref" and "\\text{%s}" or "\\text{(%s)}"):format(labels[label])
  elseif command == "\\intertext" or command == "\\shortintertext" then
    return "&" .. rewrite_text("\\text", take_argument(items), labels) .. "\\\\"
  elseif command == "\\cancelto" then
    local value = rewrite(take_argument(items), labels)
    return ("{\\cancel{%s}}^{%s}"):format(rewrite(take_argument(items), labels), value)
  elseif command == "\\xRightarrow" or command == "\\xLeftrightarrow" then
    return ("\\overset{%s}{\\%s}"):format(rewrite(take_argument(items), labels), command:sub(3))
  elseif command == "\\multicolumn" then
    local span = tonumber(as_typed(take_argument(items))) or 1
    take_argument(items)
    return rewrite(take_argument(items), labels) .. ("&"):rep(span - 1)
  elseif command == "\\bbox" then
    take_option(items)
    return "\\boxed"
  elseif LENGTHS[command] then
    return ("\\hspace{%.0fpt}"):format(10 * take_length(items))
  elseif LAYOUT_OF_ONE[command] then
    take_argument(items)
    return ""
  end
  return LAYOUT[command] and "" or SPELLINGS[command] or command
end

-- `in_rows` says that the caller takes care of & and \\.
function rewrite(items, labels, in_rows)
  if items.name then return rewrite_environment(items, labels) end
  local parts, tag, has_rows, has_columns = {}, "", false, false
  while items[1] do
    local item, part = table.remove(items, 1), ""
    if type(item) == "table" then
      part = (item.name and "%s" or "{%s}"):format(rewrite(item, labels))
    elseif item == "\\tag" then
      tag = items[1] == "*" and "\\qquad %s" or "\\qquad\\text{(}%s\\text{)}"
      tag = tag:format(rewrite_text("\\text", take_argument(items), labels))
    elseif item == "\\label" then
      local number = labels.own[as_typed(take_argument(items))]
      if number then tag = ("\\qquad\\text{(%s)}"):format(number) end
    elseif BETWEEN[item] then
      parts =
        { BETWEEN[item]:format(table.concat(parts), rewrite(take_rest_of_cell(items), labels)) }
    elseif item == "\\substack" then
      part = item .. "{" .. rewrite(take_argument(items), labels, true) .. "}"
    else
      part = rewrite_command(item, items, labels)
    end
    if part == "\\\\" then
      take_option(items)
      part, tag, has_rows = tag .. part, "", true
    end
    has_columns = has_columns or part == "&"
    table.insert(parts, part:match("\\%a+$") and part .. " " or part)
  end
  local text = table.concat(parts) .. tag
  if in_rows or not (has_rows or has_columns) then return text end
  text = text:gsub("^%s*\\\\", ""):gsub("\\\\%s*$", "")
  if not has_columns and not text:find("\\\\", 1, true) then return text end
  local name = has_columns and "aligned" or "gathered"
  return ("\\begin{%s} %s\\end{%s}"):format(name, text, name)
end

-- What \eqref prints for each \label: its row's \tag, or else the next number (also under `own`).
function tex.number_labels(formulas)
  local labels, count = { own = {} }, 0
  for _, formula in ipairs(formulas) do
    for row in (formula .. "\\\\"):gmatch("(.-)\\\\") do
      local label, tag = row:match("\\label%s*{(.-)}"), row:match("\\tag%*?%s*{(.-)}")
      if label and not tag and not labels[label] then
        count = count + 1
        labels.own[label] = count
      end
      if label then labels[label] = tag or labels.own[label] end
    end
  end
  return labels
end

function tex.standardize(formula, labels) return rewrite(parse(formula), labels) end

return tex
