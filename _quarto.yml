project:
  type: website
  resources: [assets/fonts]

website:
  title: Data leakage, measured
  description: >-
    How much does a leak flatter a cross-validated score? Simulations with a known
    truth, for ecologists and anyone else who cross-validates.
  page-navigation: true
  search:
    location: sidebar
    type: overlay
  sidebar:
    style: docked
    contents:
      - text: Start here
        href: index.qmd
      - section: See it
        contents:
          - tutorials/noise.qmd
      - section: Measure it
        contents:
          - tutorials/preprocessing.qmd
          - tutorials/screening.qmd
          - tutorials/groups.qmd
          - tutorials/tuning.qmd
          - tutorials/copies.qmd
          - tutorials/proxies.qmd
          - tutorials/space.qmd
          - tutorials/time.qmd
      - section: Judge it
        contents:
          - tutorials/ranking.qmd
          - tutorials/transfer.qmd
          - tutorials/find-the-leak.qmd
          - tutorials/your-data.qmd
      - section: Look it up
        contents:
          - glossary.qmd
          - reference.qmd
          - about.qmd
  page-footer:
    center: "Text and figures CC BY 4.0 · Code MIT"

bibliography: references.bib
lang: en-GB

format:
  html:
    theme: [default, assets/theme.scss]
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
    grid:
      sidebar-width: 270px
      body-width: 760px
      margin-width: 210px
      gutter-width: 1.4rem
