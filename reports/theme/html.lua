-- HTML in the prose and in cells' outputs, which Quarto would leave out of the PDF.
local findings = require("findings")
local html = {}

local NOTE = "Interactive content is left out here. See the HTML version."
local BROWSER_ONLY = "canvas iframe video audio embed object"
local SHOWN_BY = "^%s*<!%-%- shown by: (.-) %-%->\n" -- analysis.runtime.rich_output writes this.

local function is_html(element)
  return (element.t == "RawBlock" or element.t == "RawInline") and element.format:match("^html")
end

local function read(text) return select(2, pandoc.log.silence(pandoc.read, text, "html")).blocks end

local function unescaped(text) return read("<pre>" .. text .. "</pre>")[1].text end

local function has_tag(text, names)
  for name in names:gmatch("%a+") do
    if text:lower():find("<" .. name .. "[%s>]") then return true end
  end
end

local function note(...)
  local message = "Only a browser can show this, so the PDF has a note in its place."
  return { pandoc.Emph(pandoc.Inlines(NOTE)), findings.mark("WARNING", message, ...) }
end

-- A DataFrame's Styler colours its cells by their ids, and Quarto reads only a cell's own style.
local function with_own_styles(text)
  local styles = {}
  for selectors, rules in (text:match("<style.-</style>") or ""):gmatch("([^{}]+){(.-)}") do
    for id in (selectors .. ","):gmatch("#([%w_]+)%s*,") do
      styles[id] = (styles[id] or "") .. rules:gsub("%s+", " "):gsub('"', "'")
    end
  end
  return (
    text:gsub(
      '(<t[dh] id="([%w_]+)")',
      function(tag, id) return styles[id] and ('%s style="%s"'):format(tag, styles[id]) end
    )
  )
end

local function as_shown(tbl)
  tbl.attributes["quarto-postprocess"] = "true" -- Or Quarto would strip the cells of their styles.
  if not (tbl.classes:includes("dataframe") or tbl.identifier:match("^T_")) then return tbl end
  tbl.identifier = "" -- With one, a Styler's table would take a number that it lacks in the HTML.
  for column = (tbl.bodies[1] and tbl.bodies[1].row_head_columns or 0) + 1, #tbl.colspecs do
    tbl.colspecs[column] = { "AlignRight", tbl.colspecs[column][2] }
  end
  for _, row in ipairs(tbl.head.rows) do
    for _, cell in ipairs(row.cells) do
      if cell.col_span > 1 then cell.alignment = "AlignLeft" end
    end
  end
  return tbl
end

local function convert_whole(text, ...)
  local is_scripted = has_tag(text, "script") and not text:find("colab-df", 1, true)
  local shown = with_own_styles(text):gsub("<script.-</script>", ""):gsub("<style.-</style>", "")
  shown = shown:gsub("<button.-</button>", ""):gsub("<iframe.-</iframe>", "<canvas></canvas>")
  local blocks = read((shown:gsub("(</?)textarea", "%1pre"))):walk({
    Div = function(div) return div.content end,
    Table = as_shown,
    Header = function(header) return pandoc.Para({ pandoc.Strong(header.content) }) end,
  })
  if has_tag(shown, BROWSER_ONLY) or (is_scripted and has_tag(shown, "div table")) then
    blocks:insert(pandoc.Para(note(...)))
  end
  return blocks
end

-- Markdown gives each tag apart from the content between tags. So the list is read again as one
-- page, in which a numbered placeholder stands for each element that isn't HTML.
local function convert_mixed(elements, holder)
  local parts, held, restored = {}, {}, 0
  for at, element in ipairs(elements) do
    if is_html(element) then
      -- The reader would take the placeholder in a piece of code for its text.
      parts[at] = element.text
        :gsub("^<code[^>]*>$", '<span data-code="">')
        :gsub("^</code>$", "</span>")
        :gsub("^<font color=[\"']?([#%w]+)[^>]*>$", '<span style="color: %1">')
        :gsub("^</font>$", "</span>")
    else
      local tag = element.t == "Plain" and "span" or holder
      table.insert(held, element.t == "Plain" and element.content or element)
      parts[at] = ('<%s data-held="%d">x</%s>'):format(tag, #held, tag)
    end
  end
  local function restore(placeholder)
    if placeholder.attributes.code then return pandoc.Code(pandoc.utils.stringify(placeholder)) end
    local number = tonumber(placeholder.attributes.held)
    restored = restored + (number and 1 or 0)
    return held[number] or (placeholder.t == "Div" and placeholder.content or nil)
  end
  local blocks = read(table.concat(parts)):walk({ Div = restore, Span = restore })
  return restored == #held and blocks or nil
end

local function is_lone_tag(element)
  return is_html(element) and element.text:match("^%s*</?%a[^<>]*>%s*$")
end

local function convert_inlines(inlines)
  if not inlines:find_if(is_html) then return nil end
  local function apart(element)
    if not is_html(element) then return pandoc.Inlines({ element }) end
    return pandoc.utils.blocks_to_inlines(convert_whole(element.text, element.text))
  end
  local needs_browser = inlines:find_if(
    function(element) return is_html(element) and has_tag(element.text, BROWSER_ONLY) end
  )
  local blocks = not needs_browser and convert_mixed(inlines, "span")
  if blocks then return pandoc.utils.blocks_to_inlines(blocks, { pandoc.LineBreak() }) end
  local converted = pandoc.Inlines({})
  for _, element in ipairs(inlines) do
    converted:extend(apart(element))
  end
  return converted
end

local function convert_blocks(blocks)
  if not blocks:find_if(is_html) then return nil end
  local converted = pandoc.Blocks({})
  for _, block in ipairs(blocks) do
    local is_structure = is_lone_tag(block) and not has_tag(block.text, BROWSER_ONLY)
    if not is_html(block) or is_structure or block.text:find("gt_table", 1, true) then
      converted:insert(block) -- Quarto has its own way with Great Tables.
    else
      converted:extend(
        convert_whole(block.text, unescaped(block.text:match(SHOWN_BY) or ""), block.text)
      )
    end
  end
  if not converted:find_if(is_lone_tag) then return converted end
  return convert_mixed(converted, "div") or converted
end

html.for_pdf = { Inlines = convert_inlines, Blocks = convert_blocks }

-- scikit-learn shows a model as a diagram with every parameter folded away inside it.
function html.plain_output(raw)
  if not is_html(raw) then return nil end
  local model = raw.text:match('class="sk%-text%-repr%-fallback">%s*<pre>(.-)</pre>')
  if model then return pandoc.CodeBlock(unescaped(model)) end
  if not quarto.doc.is_format("typst") then
    return pandoc.RawBlock(raw.format, (raw.text:gsub(SHOWN_BY, "")))
  end
end

-- Quarto links require.js and jQuery from the network as soon as any cell shows HTML.
function html.without_unused_scripts(doc)
  local is_used = false
  local function look(raw) is_used = is_used or (is_html(raw) and has_tag(raw.text, "script")) end
  doc.blocks:walk({ RawBlock = look, RawInline = look })
  if is_used or not doc.meta["header-includes"] then return doc end
  local function strip(raw)
    raw.text = raw.text:gsub(
      '<script src="https://[^"]*/require%.min%.js".-</script>%s*'
        .. '<script src="https://[^"]*/jquery%.min%.js".-</script>%s*<script[^>]*>define.-</script>',
      ""
    )
    return raw
  end
  doc.meta = pandoc.Pandoc({}, doc.meta):walk({ RawBlock = strip }).meta
  return doc
end

return html
