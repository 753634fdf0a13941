# Runs R listings: one JSON request for each line of input, and one response for each.
local({
  options(warn = 2, width = 200)
  pdf(NULL)
  initial_search_path <- search()

  flatten_numbers <- function(value) {
    if (inherits(value, "lm")) value <- coef(value)
    if (is.data.frame(value)) value <- as.matrix(Filter(is.numeric, as.data.frame(value)))
    if (is.list(value)) return(as.numeric(unlist(lapply(unclass(value), flatten_numbers))))
    if (!is.numeric(value) && !is.logical(value)) return(numeric())
    as.numeric(unclass(if (is.matrix(value)) t(value) else value))
  }

  execute_listing <- function(request) {
    previous_directory <- setwd(request$directory)
    on.exit(setwd(previous_directory))
    # A fresh global environment and search path, so that a missing library() fails.
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    for (name in setdiff(search(), initial_search_path)) {
      detach(name, character.only = TRUE, force = TRUE)
    }
    layers <- NULL
    run_code <- function(code) {
      for (expression in parse(text = code, keep.source = FALSE)) {
        result <- withVisible(eval(expression, globalenv()))
        if (!result$visible) next
        if (inherits(result$value, "ggplot")) {
          layers <<- lapply(ggplot2::ggplot_build(result$value)$data, lapply, flatten_numbers)
        } else {
          print(result$value)
        }
      }
    }
    text <- capture.output(suppressMessages({
      run_code(request$setup)
      initial <- as.list(globalenv())
      run_code(request$body)
    }))
    final <- as.list(globalenv())
    for (name in names(Filter(is.data.frame, initial))) {
      if (!identical(initial[[name]], final[[name]])) stop("The body changes the frame ", name)
    }
    list(
      text = jsonlite::unbox(paste(text, collapse = "\n")),
      variables = lapply(final[setdiff(names(final), names(initial))], flatten_numbers),
      layers = layers
    )
  }

  input <- file("stdin", open = "r", encoding = "UTF-8")
  while (length(line <- readLines(input, n = 1))) {
    response <- tryCatch(
      execute_listing(jsonlite::fromJSON(line)),
      error = function(error) list(error = jsonlite::unbox(conditionMessage(error)))
    )
    cat(jsonlite::toJSON(response, digits = I(17), na = "null", null = "null"), "\n", sep = "")
    flush(stdout())
  }
})
