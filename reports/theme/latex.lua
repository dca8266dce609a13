-- LaTeX outside dollar signs, which Quarto would leave out of the HTML and of a Typst PDF.
local findings = require("findings")
local formulas = require("formulas")
local latex = {}

local function set(words)
  local members = {}
  for word in words:gmatch("%S+") do
    members[word] = true
  end
  return members
end

local MATHEMATICS = set([[align alignat aligned alignedat array bmatrix Bmatrix cases displaymath
  eqnarray equation flalign gather gathered math matrix multline pmatrix split subequations
  vmatrix Vmatrix]])
local PAGE_BREAKS = set("newpage pagebreak clearpage cleardoublepage")
local SPACES = set("hspace hfill hfil quad qquad enspace hskip dotfill hrulefill space tab")
-- These place, size or set up, and hold nothing to read.
local LAYOUT = set([[vspace vfill vskip bigskip medskip smallskip bigbreak medbreak smallbreak
  noindent indent centering raggedright raggedleft raggedbottom flushbottom justifying sloppy
  tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge normalfont selectfont
  fontsize fontfamily rm bf it em tt sf sc bfseries itshape ttfamily rmfamily sffamily color
  singlespacing onehalfspacing doublespacing setstretch linespread setlength addtolength
  setcounter addtocounter stepcounter numberwithin counterwithin pagestyle thispagestyle
  pagenumbering nopagebreak samepage needspace Needspace enlargethispage FloatBarrier nolinebreak
  allowdisplaybreaks usepackage documentclass geometry newgeometry restoregeometry hypersetup
  definecolor lstset captionsetup graphicspath fancyhf fancyhead fancyfoot lhead chead rhead lfoot
  cfoot rfoot maketitle tableofcontents listoffigures listoftables appendix addcontentsline
  newcommand renewcommand providecommand DeclareMathOperator def let newenvironment newtheorem
  makeatletter makeatother begingroup endgroup par relax protect label index phantom hphantom
  vphantom strut null leavevmode hrule hline rule twocolumn onecolumn columnbreak tightlist
  baselineskip parindent parskip itemsep blandscape elandscape]])
local DRAWINGS = set("tikzpicture picture pspicture forest circuitikz algorithmic algorithm2e")

local function is_latex(raw) return raw.format == "tex" or raw.format == "latex" end

local function lost(raw, what)
  local message = "%s needs LaTeX, which makes neither the HTML nor the PDF. "
    .. "Write it in Markdown, or put an image in its place."
  local level = quarto.doc.is_format("typst") and "ERROR" or "WARNING"
  return findings.mark(level, message:format(what), raw.text, what)
end

local function is_symbol(text)
  local doc = pandoc.Pandoc({ pandoc.Plain({ pandoc.Math("InlineMath", text) }) })
  local _, page = pandoc.log.silence(pandoc.write, doc, "html", { html_math_method = "mathml" })
  return page:match("<math")
end

-- Inlines for what Pandoc's LaTeX reader leaves as it is, or doesn't need to see.
local function convert_command(raw, is_last_resort)
  local name, environment = raw.text:match("^%s*\\(%a+)"), raw.text:match("^%s*\\begin%s*{(%a+)")
  if MATHEMATICS[environment] then return { pandoc.Math("DisplayMath", raw.text) } end
  if DRAWINGS[environment] then return { lost(raw, "\\begin{" .. environment .. "}") } end
  if not is_last_resort then return nil end
  if name == "eqref" or name == "ref" then
    return { pandoc.Span(pandoc.Str(raw.text), { class = "latex-reference" }) }
  end
  if PAGE_BREAKS[name] then return { pandoc.RawInline("typst", "#pagebreak()") } end
  if SPACES[name] then return { pandoc.Space() } end
  if name == "linebreak" or name == "break" then return { pandoc.LineBreak() } end
  if not name or LAYOUT[name] then return {} end
  if is_symbol(raw.text) then return { pandoc.Math("InlineMath", raw.text) } end
  if raw.text:match("{.*%a%a%a.*}") then return { lost(raw, "\\" .. name) } end
  -- Most likely a path or an escape, such as C:\Users or \n.
  local message = ("\\%s is not a known LaTeX command, so it is printed as typed."):format(name)
  return { pandoc.Str(raw.text), findings.mark("WARNING", message, raw.text) }
end

local convert

local function convert_leftover(raw)
  if not is_latex(raw) then return nil end
  local name, body = raw.text:match("^%s*\\begin%s*{(%a+)%*?}(.*)\\end%s*%b{}%s*$")
  if name and not MATHEMATICS[name] and not DRAWINGS[name] then
    -- An environment such as `multicols` or `framed` only arranges its content.
    local blocks =
      convert(pandoc.RawBlock("latex", (body:gsub("^%b[]", ""):gsub("^{[%d.]+[%a\\]*}", ""))))
    return raw.t == "RawBlock" and blocks or pandoc.utils.blocks_to_inlines(blocks)
  end
  local inlines = convert_command(raw, true)
  return raw.t == "RawBlock" and pandoc.Plain(inlines) or inlines
end

function convert(raw)
  local whole = convert_command(raw)
  if
    whole
    and select(2, raw.text:gsub("\\end%s*{" .. raw.text:match("{(%a+)"), "")) == 1
    and raw.text:match("\\end%s*{" .. raw.text:match("{(%a+)") .. "%*?}%s*$")
  then
    return pandoc.Blocks({ pandoc.Para(whole) })
  end
  local text = formulas.learn_macros(raw.text):gsub("\\qed%f[%A]", "$\\square$") -- Pandoc garbles it.
  local done, _, doc =
    pcall(pandoc.log.silence, pandoc.read, formulas.macros() .. text, "latex+raw_tex")
  if not done then return pandoc.Blocks({ pandoc.Plain(convert_command(raw, true)) }) end
  return doc.blocks:walk({
    RawBlock = convert_leftover,
    RawInline = convert_leftover,
    Div = function(div) return div.classes:includes("proof") and div.content or nil end, -- It has its title.
  })
end

-- Markdown leaves the braces of {\Large a title} as text on either side of the command.
local function without_scoping_braces(inlines)
  local open = 0
  for at, each in ipairs(inlines) do
    local following = inlines[at + 1]
    if each.t == "Str" and open > 0 and each.text:find("}", 1, true) then
      each.text, open = each.text:gsub("}", "", 1), open - 1
    end
    if each.t == "Str" and each.text:match("{$") and following and following.format == "tex" then
      each.text, open = each.text:sub(1, -2), open + 1
    end
  end
  return inlines
end

local filter = {
  RawBlock = function(raw)
    if is_latex(raw) and (raw.format == "tex" or quarto.doc.is_format("typst")) then
      return convert(raw)
    end
  end,
  RawInline = function(raw)
    if not is_latex(raw) or (raw.format == "latex" and not quarto.doc.is_format("typst")) then
      return nil
    end
    local inlines = pandoc.utils.blocks_to_inlines(convert(raw), { pandoc.LineBreak() })
    -- A command takes the space after it along.
    return raw.text:match("%s$") and inlines .. { pandoc.Space() } or inlines
  end,
}

function latex.convert(blocks) return blocks:walk({ Inlines = without_scoping_braces }):walk(filter) end

-- \ref and \eqref, once all labels are known: an equation's number, or a link to anything else.
function latex.resolve_references(doc)
  local equations = ""
  doc:walk({ Math = function(formula) equations = equations .. formula.text end })
  return doc:walk({
    Span = function(span)
      if not span.classes:includes("latex-reference") then return nil end
      local text = pandoc.utils.stringify(span)
      local label = text:match("{(.-)}") or ""
      if equations:find("\\label{" .. label .. "}", 1, true) then
        return pandoc.Math("InlineMath", text)
      end
      if label:match("^%a+%-") then
        return pandoc.Cite(
          { pandoc.Str("@" .. label) },
          { pandoc.Citation(label, "SuppressAuthor") }
        )
      end
      local message =
        "No equation has the label %s. Refer to a figure or a table as @fig-name or @tbl-name."
      return {
        pandoc.Str("[" .. label .. "]"),
        findings.mark("WARNING", message:format(label), text),
      }
    end,
  })
end

return latex
