project:
  type: website
  resources: [/assets/fonts, /assets/page.js]
  # The ranking, the front page and About read the other lessons' results, so they come last.
  render:
    - /tutorials/!(ranking).qmd
    - /tutorials/ranking.qmd
    - "/*.qmd"
  post-render: tools/post_render.py

website:
  title: Data leakage, measured
  description: >-
    How much does a leak flatter a cross-validated score? Simulations with a known
    truth, for ecologists and anyone else who cross-validates.
  favicon: favicon.svg
  open-graph: true
  twitter-card: true
  page-navigation: true
  search:
    location: sidebar
    type: textbox
  sidebar:
    style: docked
    contents:
      - text: Start here
        href: index.qmd
      - section: See it
        contents:
          - tutorials/noise.qmd
      - section: Leaks in the script
        contents:
          - tutorials/preprocessing.qmd
          - tutorials/screening.qmd
          - tutorials/tuning.qmd
          - tutorials/copies.qmd
          - tutorials/proxies.qmd
      - section: Leaks in the design
        contents:
          - tutorials/groups.qmd
          - tutorials/space.qmd
          - tutorials/species.qmd
          - tutorials/time.qmd
          - tutorials/relatives.qmd
      - section: Judge a score
        contents:
          - tutorials/ranking.qmd
          - tutorials/uncertainty.qmd
          - tutorials/transfer.qmd
          - tutorials/thresholds.qmd
          - tutorials/find-the-leak.qmd
      - section: Your own work
        contents:
          - tutorials/your-data.qmd
          - tutorials/your-script.qmd
      - section: Look it up
        contents:
          - glossary.qmd
          - reference.qmd
          - teaching.qmd
          - about.qmd
  page-footer:
    center: "Text and figures CC BY 4.0 · Code MIT"

bibliography: references.bib
lang: en-GB
language:
  search-text-placeholder: Search
# For link previews.
image: /index_files/figure-html/fig-glance-output-1.png
filters: [assets/filters/page.lua, assets/filters/keep-run.lua]

execute:
  # A new kernel for each render, since one that is kept would not see a changed module.
  daemon: false
  keep-ipynb: true
  # The post-render step fails on any warning. This only keeps notes of progress off the page.
  warning: false

format:
  html:
    theme: [default, assets/theme.scss, assets/lesson.scss, src/leaklab/plotting/palette.scss]
    css: assets/fonts.css
    toc: true
    toc-depth: 2
    html-math-method: mathml
    highlight-style: a11y
    code-copy: true
    anchor-sections: false
    citations-hover: false
    crossrefs-hover: false
    footnotes-hover: false
    notebook-links: false
    link-citations: true
    fig-align: left
    tbl-colwidths: false
    grid:
      sidebar-width: 270px
      body-width: 760px
      margin-width: 210px
      gutter-width: 1.4rem
