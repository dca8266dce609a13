-- The second of two passes that keep content from being lost. After Quarto's own filters, this one
-- typesets formulas and tables, and reports what both passes found.
local findings = require("./findings")
local formulas = require("./formulas")
local glyphs = require("./glyphs")
local html = require("./html")
local references = require("./references")
local tables = require("./tables")

local is_pdf = quarto.doc.is_format("typst")
-- The SHA-1 of the first release's report.typ without white space. Its rules clip tall tables.
local FIRST_HEADER = "2c5067c1ff2e383d92b93b7f88e155b77c5e29b1"

-- Typst would read -- as a dash, ... as an ellipsis, and `1.` or `+` as the start of a list.
local function keep_as_typed(word)
  local text = word.text
  if text:match("%-[-?]") or text:match("%.%.%.") or text:match("^%d+%.$") or text:match("^[-+=/]+$") then
    return pandoc.RawInline("typst", '#"' .. text:gsub('[\\"]', "\\%0") .. '";')
  end
end

-- Progress bars print control characters, which have no glyph.
local function without_controls(code)
  code.text = code.text:gsub("[\0-\8\11\12\14-\31]", "")
  return code
end

-- Typst allows no page break inside a callout or a list, but a column's break does the same.
local function break_anywhere(raw)
  if raw.format == "typst" and raw.text:match("^%s*#pagebreak%(%)%s*$") then
    raw.text = "#colbreak(weak: true);"
    return raw
  end
end

-- Each header once, and then the functions that this pass calls.
local function headers(includes)
  local kept, seen = pandoc.List(), { [FIRST_HEADER] = true }
  for _, include in ipairs(includes) do
    local text = pandoc.write(pandoc.Pandoc(pandoc.Blocks(include)), "typst")
    local key = pandoc.utils.sha1((text:gsub("[ \t\r\n]", "")))
    if not seen[key] then kept:insert(include) end
    seen[key] = true
  end
  local own = findings.read(quarto.utils.resolve_path("fit.typ"))
  return kept .. { pandoc.Blocks({ pandoc.RawBlock("typst", own) }) }
end

function Pandoc(doc)
  if not doc.meta["casebrief-prepared"] then return nil end
  doc.meta["casebrief-prepared"] = nil
  doc = doc:walk({ Span = findings.collect })
  doc = doc:walk(references.filter(doc, is_pdf))
  if is_pdf then
    glyphs.check(doc)
    doc = doc:walk({ Table = tables.fit }):walk({
      Math = formulas.typesetter(doc, true),
      Str = keep_as_typed,
      CodeBlock = without_controls,
      RawBlock = break_anywhere,
      RawInline = break_anywhere,
    })
    doc.meta["header-includes"] = headers(doc.meta["header-includes"] or {})
  else
    if PANDOC_WRITER_OPTIONS.html_math_method == "mathml" then
      doc = doc:walk({ Math = formulas.typesetter(doc, false) })
    end
    doc = html.without_unused_scripts(doc)
  end
  findings.report()
  return doc
end
