-- Embeds an image from wherever it lies. Typst reads no file outside the project.
local findings = require("findings")
local images = {}

-- Typst goes by a file's name, and a browser by its content.
local SIGNATURES =
  { png = "^\137PNG", jpg = "^\255\216", gif = "^GIF8", webp = "^RIFF....WEBP", pdf = "^%%PDF" }

local function kind_of(content)
  for suffix, signature in pairs(SIGNATURES) do
    if content:match(signature) then return suffix end
  end
  return content:sub(1, 4000):match("<svg") and "svg" or nil
end

local function content_of(source)
  if source:match("^https?:") or source:match("^data:") then
    local done, _, content = pcall(pandoc.mediabag.fetch, source)
    return done and content or nil
  end
  local path = source:gsub("%%(%x%x)", function(code) return string.char(tonumber(code, 16)) end)
  local folder = pandoc.path.directory(findings.source)
  for _, place in ipairs({ path, source, findings.beside(path) }) do
    local content = findings.read(place)
    if content then return content end
  end
  -- To Quarto, a leading slash is the project's root.
  while path:match("^/") and folder ~= pandoc.path.directory(folder) do
    if findings.read(folder .. "/_quarto.yml") then return findings.read(folder .. path) end
    folder = pandoc.path.directory(folder)
  end
end

function images.embed(image)
  local is_pdf, source = quarto.doc.is_format("typst"), image.src
  local is_elsewhere = source:match("^%a%a+:") or source:match("^//")
  if source:find("{{<", 1, true) or pandoc.mediabag.lookup(source) then return nil end
  if not is_pdf and (is_elsewhere or findings.read(source)) then return nil end
  local content = content_of(source) or content_of(source .. ".png") or content_of(source .. ".pdf")
  local kind = content and kind_of(content)
  if not content or (is_pdf and not kind) then
    local fault = content and "is not a PNG, JPEG, GIF, WebP, SVG or PDF file"
      or is_elsewhere and "could not be downloaded. Save it beside the document"
      or "does not exist"
    local message = ("The image %s %s."):format(source:sub(1, 200), fault)
    return { image, findings.mark("ERROR", message, source, (source:gsub("%%20", " "))) }
  end
  if kind == "svg" and not content:find("xmlns=", 1, true) then -- Inside HTML, a drawing needs none.
    content = content
      :gsub("<svg", '<svg xmlns="http://www.w3.org/2000/svg"', 1)
      :gsub("viewbox=", "viewBox=")
  end
  image.src = ("%s.%s"):format(pandoc.utils.sha1(content), kind or source:match("%w+$"))
  pandoc.mediabag.insert(image.src, nil, content)
  return image
end

return images
