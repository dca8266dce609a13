-- The first of two passes that keep content from being lost. Before Quarto reads the document,
-- this one turns LaTeX and HTML into Pandoc's own elements, and embeds the images.
local delimiters = require("delimiters")
local formulas = require("formulas")
local html = require("html")
local images = require("images")
local latex = require("latex")

local is_pdf = quarto.doc.is_format("typst")

-- Our PDF is Typst's, so content for the format `pdf` is meant for it.
local function count_as_pdf(element)
  for _, key in ipairs({ "when-format", "unless-format" }) do
    if element.attributes[key] == "pdf" or element.attributes[key] == "latex" then
      element.attributes[key] = "typst"
      return element
    end
  end
end

local function convert_raw(doc)
  doc.blocks = doc.blocks:walk({ RawBlock = html.plain_output })
  if is_pdf then doc.blocks = doc.blocks:walk(html.for_pdf) end
  doc.blocks = latex.convert(doc.blocks)
  return latex.resolve_references(doc)
end

function Pandoc(doc)
  -- A project's copy of the theme runs after the package's.
  if doc.meta["casebrief-prepared"] or not (is_pdf or quarto.doc.is_format("html")) then
    return nil
  end
  doc.meta["casebrief-prepared"] = true
  formulas.learn_preamble()
  doc.blocks = delimiters.restore(doc.blocks)
  local has_raw = false
  local function notice() has_raw = true end
  doc.blocks:walk({ RawBlock = notice, RawInline = notice })
  if has_raw then doc = convert_raw(doc) end
  doc.blocks = doc.blocks:walk({
    Math = formulas.expand_macros,
    Image = images.embed,
    Div = is_pdf and count_as_pdf or nil,
    Span = is_pdf and count_as_pdf or nil,
  })
  return doc
end
