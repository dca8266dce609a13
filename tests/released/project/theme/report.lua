-- Typst ignores a div's class, so the byline is centred under the title here.
function Div(div)
  if div.classes:includes("byline") and quarto.doc.is_format("typst") then
    div.content:insert(1, pandoc.RawBlock("typst", "#byline["))
    div.content:insert(pandoc.RawBlock("typst", "]"))
    return div.content
  end
end

-- Pandoc writes a space in a path as %20, which Typst takes literally.
function Image(image)
  if quarto.doc.is_format("typst") and not image.src:match("^%a+:") then
    image.src = image.src:gsub("%%20", " ")
    return image
  end
end
