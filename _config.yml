title: Learning to Rank
author: the ltr-demo authors
only_build_toc_files: true
exclude_patterns: [".*", _tools, benchmarks, build, tests]

# The site publishes the stored outputs, which are the ones that nbval checks.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

html:
  use_multitoc_numbering: false

latex:
  use_jupyterbook_latex: false

sphinx:
  local_extensions:
    ltr_site: book/_ext
  config:
    # In full, to leave out Thebe: Jupyter Book declares its script twice, which is an error.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_book_theme
      - sphinx_comments # off, but Jupyter Book always configures it
      - sphinx_copybutton
      - sphinx_design
      - sphinx_external_toc
      - sphinx-mathjax-offline
      - ltr_site
    project: Learning to Rank
    language: en
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: literal
    napoleon_attr_annotations: false
    myst_heading_anchors: 4
    myst_heading_slug_func: ltr_site.heading_slug
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show code
    nb_code_prompt_hide: Hide code
    copybutton_prompt_text: '>>> |\.\.\. '
    copybutton_prompt_is_regexp: true
    html_context: {default_mode: auto}
    templates_path: [book/_templates]
    html_static_path: [book/_static]
    html_css_files: [book.css, blocks.css, print.css]
    html_js_files: [arrival.js, printing.js, scrolling.js]
    html_scaled_image_link: false
    html_show_copyright: false
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      footer_content_items: [extra-footer.html]
      extra_footer: Text and code are under the MIT licence. The data sets keep their own terms.
      search_bar_text: Search the book
      use_fullscreen_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: github-dark
