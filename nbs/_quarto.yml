project:
  type: website

lang: en-GB
filters: [links.lua, site.lua]

format:
  html:
    theme: [default, styles.scss]
    toc: true
    lightbox: true
    include-after-body:
      text: <script type="module" src="/site.js"></script>
    html-math-method:
      method: katex
      url: /katex/
    grid:
      sidebar-width: 290px
      body-width: 820px
      margin-width: 220px

website:
  page-navigation: true
  search: true
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - text: Overview
        href: index.ipynb
      - install.md
      - reference.ipynb
      - syllabus.ipynb
      - notation.ipynb
      - section: Guides
        contents: guides/*.ipynb
      - section: The model
        contents: model/*.ipynb
      - section: Exponential families
        contents: families/*.ipynb
      - section: Learning
        contents: learning/*.ipynb
      - section: Analysing a fit
        contents: analysis/*.ipynb
      - section: Corrupted data, in theory
        contents: robust/*.ipynb
      - section: Screening real tables
        contents: screening/*.ipynb
      - section: Trees
        contents: trees/*.ipynb
      - section: Neural recordings
        contents: recordings/*.ipynb
      - projects.ipynb
      - section: Tables and files
        contents: data/*.ipynb
      - section: Plots
        contents: plots/*.ipynb
      - section: Interfaces
        contents: interface/*.ipynb
      - section: Computing
        contents: compute/*.ipynb
      - bibliography.ipynb
      - changelog.md
      - contributing.md

metadata-files: [nbdev.yml]
