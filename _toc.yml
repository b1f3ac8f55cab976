format: jb-book
root: book/index
parts:
  - caption: Foundations
    chapters:
      - file: notebooks/01_three_families
      - file: notebooks/02_metrics
      - file: notebooks/03_pointwise
      - file: notebooks/04_calibration
  - caption: Pairs and lists
    chapters:
      - file: notebooks/05_bpr
      - file: notebooks/06_lambdarank
      - file: notebooks/07_lambdamart
      - file: notebooks/08_yetirank
      - file: notebooks/09_listwise
      - file: notebooks/build_1_ranker
      - file: notebooks/build_2_lambdamart
  - caption: In practice
    chapters:
      - file: notebooks/10_which_loss
      - file: notebooks/11_several_losses
      - file: notebooks/12_feedback_loop
      - file: notebooks/13_your_data
  - caption: Going further
    chapters:
      - file: notebooks/14_clicks
      - file: notebooks/build_3_pipeline
      - file: notebooks/15_more_losses
      - file: notebooks/16_benchmark
      - file: notebooks/17_text
      - file: notebooks/18_judges
  - caption: Review
    chapters:
      - file: book/interview
      - file: book/cheat_sheet
      - file: book/misstated
      - file: book/glossary
      - file: book/project
      - file: book/teaching
      - file: book/references
  - caption: Reference
    chapters:
      - file: book/running
      - file: book/library
      - file: book/command
      - file: book/files
      - file: book/click_logs
      - file: book/pytorch
      - file: book/performance
