-- The second of two passes that keep content from being lost. After Quarto's own filters, this one
-- typesets formulas and tables, and reports what both passes found.
local findings = require("findings")
local formulas = require("formulas")
local glyphs = require("glyphs")
local html = require("html")
local references = require("references")
local tables = require("tables")

local is_pdf = quarto.doc.is_format("typst")
-- The SHA-1 of the first release's report.typ without white space. Its rules clip tall tables.
local FIRST_HEADER = "2c5067c1ff2e383d92b93b7f88e155b77c5e29b1"

-- Typst would read -- as a dash, ... as an ellipsis, and `1.` or `+` as the start of a list.
local function keep_as_typed(word)
  local text = word.text
  if
    text:match("%-[-?]")
    or text:match("%.%.%.")
    or text:match("^%d+%.$")
    or text:match("^[-+=/]+$")
  then
    return pandoc.RawInline("typst", '#"' .. text:gsub('[\\"]', "\\%0") .. '";')
  end
end

local function fit_code(code)
  -- A traceback's colours and a progress bar's controls have no glyphs.
  code.text = code.text:gsub("\27%[[%d;]*%a", ""):gsub("[\0-\8\11\12\14-\31]", "")
  if not code.text:find(("%S"):rep(60)) then return code end
  return { pandoc.RawBlock("typst", "#wrapping-anywhere["), code, pandoc.RawBlock("typst", "]") }
end

-- Typst allows no page break inside a callout or a list, but a column's break does the same.
local function break_anywhere(raw)
  if raw.format == "typst" and raw.text:match("^%s*#pagebreak%(%)%s*$") then
    raw.text = "#colbreak(weak: true);"
    return raw
  end
end

local function own_header(name)
  local text = findings.read(quarto.utils.resolve_path(name))
  return pandoc.List({ pandoc.Blocks({ pandoc.RawBlock("typst", text) }) })
end

local function text_of(include) return pandoc.write(pandoc.Pandoc(pandoc.Blocks(include)), FORMAT) end

-- Either format would print a LaTeX preamble.
local function is_not_latex(include)
  return not (text_of(include):match("^%s*\\%a") or text_of(include):match("^%s*%%"))
end

-- Each text once, without those for a browser.
local function for_typst(includes)
  local kept, seen = pandoc.List(), { [FIRST_HEADER] = true }
  for _, include in ipairs(includes) do
    local text = text_of(include)
    local key = pandoc.utils.sha1((text:gsub("[ \t\r\n]", "")))
    if not seen[key] and not text:match("^%s*<[%a!]") then kept:insert(include) end
    seen[key] = true
  end
  return kept
end

function Pandoc(doc)
  if not doc.meta["casebrief-prepared"] then return nil end
  doc.meta["casebrief-prepared"] = nil
  doc = doc:walk({ Span = findings.collect })
  doc = doc:walk(references.filter(doc, is_pdf))
  doc.meta["header-includes"] = pandoc.List(doc.meta["header-includes"] or {}):filter(is_not_latex)
  if is_pdf then
    local spell = glyphs.spell_private
    doc = doc:walk({ Str = spell, Code = spell, CodeBlock = spell })
    glyphs.check(doc)
    doc = doc:walk({ Table = tables.fit }):walk({
      Math = formulas.typesetter(doc, true),
      Str = keep_as_typed,
      CodeBlock = fit_code,
      RawBlock = break_anywhere,
      RawInline = break_anywhere,
    })
    -- The style comes first, so that a project's own copy of it has the last word.
    local headers = own_header("report.typ") .. doc.meta["header-includes"] .. own_header("fit.typ")
    doc.meta["header-includes"] = for_typst(headers)
  else
    if PANDOC_WRITER_OPTIONS.html_math_method == "mathml" then
      doc = doc:walk({ Math = formulas.typesetter(doc, false) })
    end
    doc = html.without_unused_scripts(doc)
  end
  findings.report()
  return doc
end
