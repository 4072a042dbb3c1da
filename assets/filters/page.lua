-- The parts of every page's head, and the blocks that fold.

local function html(text)
  return pandoc.RawBlock("html", text)
end

local function folded(class, identifier, summary, content)
  local id = identifier ~= "" and string.format(' id="%s"', identifier) or ""
  local title = pandoc.Inlines({ pandoc.RawInline("html", "<summary>") })
    .. summary .. { pandoc.RawInline("html", "</summary>") }
  return pandoc.Blocks({ html(string.format('<details class="%s"%s>', class, id)), pandoc.Plain(title) })
    .. content .. { html("</details>") }
end

local function questions(div)
  local list = pandoc.Blocks({})
  for _, section in ipairs(pandoc.structure.make_sections(div.content)) do
    if section.t == "Div" and section.classes:includes("section") then
      local heading = section.content:remove(1)
      list:extend(folded("question", section.identifier, heading.content, section.content))
    else
      list:insert(section)
    end
  end
  return pandoc.Div(list, div.attr)
end

function Div(div)
  if div.classes:includes("answer") then
    return folded("answer", div.identifier, pandoc.Inlines("Solution"), div.content)
  elseif div.classes:includes("questions") then
    return questions(div)
  end
end

function Pandoc(page)
  page.meta["description-meta"] = pandoc.utils.stringify(page.meta.subtitle)
  -- Fetched early, so that no text moves when they arrive.
  for _, font in ipairs(pandoc.system.list_directory(quarto.project.directory .. "/assets/fonts")) do
    if font:match("%.woff2$") then
      quarto.doc.include_text("in-header", string.format(
        '<link rel="preload" as="font" type="font/woff2" href="/assets/fonts/%s" crossorigin>', font
      ))
    end
  end
  quarto.doc.include_text("in-header", '<script defer src="/assets/page.js"></script>')
  return page
end
