-- A document's mathematics: its macros, its labels, and each formula in the format's own terms.
local findings = require("findings")
local mathml = require("mathml")
local tex = require("tex")
local formulas = {}

local DEFINITIONS = {
  "\\%a-newcommand%*?%s*%b{}[%s%[%]%w]*%b{}",
  "\\%a-newcommand%*?%s*\\%a+[%s%[%]%w]*%b{}",
  "\\providecommand%*?%s*%b{}[%s%[%]%w]*%b{}",
  "\\DeclareMathOperator%*?%s*%b{}%s*%b{}",
  "\\DeclareMathOperator%*?%s*\\%a+%s*%b{}",
  "\\g?def%s*\\%a+[%s#%d]*%b{}",
}
local macros = ""

-- Remembers the macros that a text defines, and returns the rest of it.
function formulas.learn_macros(text)
  for _, pattern in ipairs(DEFINITIONS) do
    text = text:gsub(pattern, function(definition)
      macros = macros .. definition:gsub("^\\newcommand", "\\renewcommand") .. "\n"
      return ""
    end)
  end
  return text
end

-- The macros of the front matter and of the .tex files that it names, which Quarto keeps for LaTeX.
function formulas.learn_preamble()
  local front = (findings.texts()[1] or ""):match("^%s*%-%-%-(.-)\n%-%-%-") or ""
  formulas.learn_macros(front)
  for name in front:gmatch("[%w_./-]+%.tex") do
    formulas.learn_macros(findings.read(findings.beside(name)) or "")
  end
end

function formulas.macros() return macros end

-- Pandoc forgets a macro that a formula defines; MathJax, and so a notebook's author, doesn't.
function formulas.expand_macros(formula)
  local text = formulas.learn_macros(formula.text)
  if text ~= formula.text and not text:match("%S") then return {} end
  if macros == "" then return nil end
  formula.text = text
  local done, _, doc =
    pcall(pandoc.log.silence, pandoc.read, macros .. "\\[" .. text .. "\n\\]", "latex")
  if done then doc:walk({ Math = function(expanded) formula.text = expanded.text end }) end
  return formula
end

local function to_mathml(kind, text)
  local doc = pandoc.Pandoc({ pandoc.Plain({ pandoc.Math(kind, text) }) })
  local options = { html_math_method = "mathml", wrap_text = "none" }
  local _, page = pandoc.log.silence(pandoc.write, doc, "html", options)
  return page:match("<semantics>(.*)<annotation")
end

local function complain(level, formula, standard)
  local cause, culprit = "Check its braces, and that each \\left has its \\right.", ""
  for command in standard:gmatch("\\%a+") do
    local is_known = pandoc
      .List({
        "\\begin",
        "\\end",
        "\\left",
        "\\right",
        "\\middle",
        "\\limits",
        "\\nolimits",
        "\\hspace",
        "\\not",
      })
      :includes(command) or command:match("^\\[bB]ig")
    if not is_known and not to_mathml("InlineMath", command .. "{a}{b}{c}") then
      culprit = command
      cause = command:match("ref$") and "No equation has that \\label."
        or ("%s is not known here. Define it with \\newcommand, or write it another way."):format(
          command
        )
      break
    end
  end
  local shown = pandoc.text.sub(formula.text:gsub("%s+", " "), 1, 60)
  findings.add(
    level,
    ("The formula $%s$ can't be typeset. %s"):format(shown, cause),
    formula.text,
    pandoc.text.sub(formula.text, 1, 20),
    culprit
  )
end

-- A filter that typesets each formula of the document.
function formulas.typesetter(doc, is_pdf)
  local texts = {}
  doc:walk({ Math = function(formula) table.insert(texts, formula.text) end })
  local labels = tex.number_labels(texts)
  return function(formula)
    local standard, is_display =
      tex.standardize(formula.text, labels), formula.mathtype == "DisplayMath"
    if not standard:match("%S") then return {} end
    local markup = to_mathml(formula.mathtype, standard)
    if not markup then return complain(is_pdf and "ERROR" or "WARNING", formula, standard) end
    if is_pdf then
      local body, has_lines = mathml.to_typst(markup, is_display)
      local alt = formula.text:gsub("%s+", " "):gsub('[\\"]', "\\%0")
      local form = is_display and '#displayed($%s$, "%s", has-lines: %s);'
        or '#in-line($%s$, "%s");'
      return pandoc.RawInline("typst", form:format(body == "" and "zws" or body, alt, has_lines))
    end
    if not standard:find(tex.COLOUR, 1, true) then
      return pandoc.Math(formula.mathtype, standard)
    end
    local form = '<math display="%s">%s</math>'
    return pandoc.RawInline(
      "html",
      form:format(is_display and "block" or "inline", mathml.with_colours(markup))
    )
  end
end

return formulas
