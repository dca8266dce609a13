-- Quarto's filters share this Lua, and would spend a quarter of their time on collecting garbage.
collectgarbage("incremental", 1000)
collectgarbage()

local is_pdf = quarto.doc.is_format("typst")

-- Typst ignores a div's class, so the byline is centred under the title here.
local function centre_byline(div)
  if div.classes:includes("byline") and is_pdf then
    div.content:insert(1, pandoc.RawBlock("typst", "#byline["))
    div.content:insert(pandoc.RawBlock("typst", "]"))
    return div.content
  end
end

local function put_away(code)
  if not code.classes:includes("cell-code") then return nil end
  if is_pdf then return {} end
  code.attributes["code-fold"] = "true"
  return code
end

-- A report that declares `code = False` shows an empty div of this class.
local function without_code(doc)
  local asked = false
  doc = doc:walk({
    Div = function(div)
      if div.classes:includes("without-code") then
        asked = true
        return {}
      end
    end,
  })
  if not asked then return nil end
  if is_pdf then doc.blocks:insert(1, pandoc.RawBlock("typst", "#show: floating-pictures")) end
  return doc:walk({ CodeBlock = put_away })
end

return { { Pandoc = without_code, Div = centre_byline } }
