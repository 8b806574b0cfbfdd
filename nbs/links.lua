-- index.ipynb is both the site's first page and README.md, which lies one
-- folder up. Its links are written for the notebook; this adapts them.

local function is_relative(target)
  return not (target:match("^%a+:") or target:match("^[#/]"))
end

local function from_root(target)
  if not is_relative(target) then return target end
  return target:match("^%.%./(.*)") or "nbs/" .. target
end

if not quarto.doc.is_format("html") then
  return {{
    Link = function(link) link.target = from_root(link.target) return link end,
    Image = function(image) image.src = from_root(image.src) return image end,
  }}
end

-- The site holds the book, a copy of figures/, and a page for each of the
-- repository's two other documents. A link to any other file is left for the
-- check of links to refuse.
local top = quarto.project.offset .. "/"
local outside = top:gsub("^%./", "") .. "../"
local pages = {["CONTRIBUTING.md"] = "contributing.html", ["CHANGELOG.md"] = "changelog.html"}

local function on_site(target)
  if target:sub(1, #outside) ~= outside then return target end
  local file, anchor = target:sub(#outside + 1):match("^([^#]*)(.*)")
  return top .. (pages[file] or file) .. anchor
end

return {{
  Link = function(link) link.target = on_site(link.target) return link end,
  Image = function(image) image.src = on_site(image.src) return image end,
}}
