-- What the site adds to every page, so that no notebook has to.

if not quarto.doc.is_format("html") then return {} end

local function html(text) return pandoc.RawBlock("html", text) end

return {{
  -- Smart punctuation takes the two hyphens of an option for a dash.
  Str = function(word)
    return pandoc.Str((word.text:gsub("^([(%[]?)–(%a)", "%1--%2")))
  end,

  -- Unlike Quarto's folded callout, <details> opens from the keyboard.
  Callout = function(callout)
    if callout.collapse == nil then return end
    local title = pandoc.utils.stringify(callout.title or "More")
    local blocks = pandoc.Blocks(html("<details><summary>" .. title .. "</summary>"))
    blocks:extend(quarto.utils.as_blocks(callout.content))
    blocks:insert(html("</details>"))
    return pandoc.Div(blocks, {class = "folded"})
  end,

  -- A figure's caption is its alternative text, with formulas in Unicode.
  FloatRefTarget = function(float)
    local caption = pandoc.Pandoc(quarto.utils.as_blocks(float.caption_long))
    local alt = pandoc.write(caption, "plain", {wrap_text = "none"}):gsub("%s+$", "")
    float.content = pandoc.Div(float.content):walk({
      Image = function(image)
        image.attributes["fig-alt"] = image.attributes["fig-alt"] or alt
        return image
      end,
    }).content[1]
    return float
  end,
}}
