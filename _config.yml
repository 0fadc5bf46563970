# `topk build` runs the notebooks, copies book/ to a scratch folder and hands that to Jupyter Book.
title: Competitive analysis of top-K ranking, an executable companion
author: The Top-K companion contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.venv, _assets, _extra]

execute:
  execute_notebooks: "off" # papermill has done it

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

repository:
  url: "" # https://github.com/OWNER/NAME adds Colab and Binder buttons, as `--repository` does

html:
  home_page_in_navbar: true

latex:
  use_jupyterbook_latex: false

bibtex_bibfiles: [references.bib]

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list, less sphinx_thebe, whose script raises an error on every page.
    extensions:
      - topk_cli.site.extension
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.viewcode
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_proof
      - sphinx_togglebutton
      - sphinxcontrib.bibtex
    add_module_names: false
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    bibtex_reference_style: author_year
    exercise_style: solution_follow_exercise # a bar that holds a link does not open when clicked
    html_copy_source: false
    html_css_files: [book.css]
    html_domain_indices: false
    html_extra_path: [_extra]
    html_js_files: [book.js]
    html_theme_options:
      navbar_persistent: [] # or the phone menu is dead and the search bar doubled
      use_download_button: false # each notebook has a button of its own
    html_use_index: false
    myst_heading_anchors: 3
    nb_code_prompt_hide: Hide the code
    nb_code_prompt_show: Show the code
    nitpick_ignore_regex: [["py:.*", ".*"]] # a name outside the API page is shown without a link
    numfig_format:
      figure: Figure %s
    # One counter for all statements: Lemma 3.1 is followed by Theorem 3.2.
    prf_realtyp_to_countertyp:
      algorithm: theorem
      conjecture: theorem
      corollary: theorem
      definition: theorem
      example: theorem
      lemma: theorem
      observation: theorem
      proposition: theorem
      remark: theorem
    toc_object_entries_show_parents: hide
