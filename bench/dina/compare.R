# Compares dina with the R package CDM, on two datasets that come with CDM. Run it from the repository's root,
# after make build:
#
#   Rscript bench/dina/compare.R estimates    log-likelihood, guess and slip
#   Rscript bench/dina/compare.R errors       standard errors against a parametric bootstrap
#   Rscript bench/dina/compare.R speed        seconds at equal tolerances
suppressMessages(library(CDM))
data(fraction.subtraction.data, fraction.subtraction.qmatrix, data.ecpe)
sets <- list(
  frcsub = list(answers = as.matrix(fraction.subtraction.data), q = as.matrix(fraction.subtraction.qmatrix)),
  ecpe = list(answers = as.matrix(data.ecpe$data[, -1]), q = as.matrix(data.ecpe$q.matrix))
)
folder <- tempdir()
path <- function(name) file.path(folder, name)

run <- function(command, ...) {
  output <- system2(command, c(...), stdout = TRUE, stderr = path("stderr"))
  if (!is.null(attr(output, "status"))) stop(readLines(path("stderr")))
  output
}

write_folder <- function(answers, q) {
  given <- which(!is.na(answers))
  responses <- data.frame(student = row(answers)[given], exercise = col(answers)[given], score = answers[given])
  exercises <- data.frame(exercise = seq_len(nrow(q)), concepts = apply(q == 1, 1, function(tags) paste(which(tags), collapse = "|")))
  write.csv(responses, path("responses.csv"), row.names = FALSE)
  write.csv(exercises, path("exercises.csv"), row.names = FALSE)
}

train <- function(...) run("bin/cogdiag", "train", folder, "--out", path("model"), ...)

fit_cogdiag <- function(answers, q, model = "dina") {
  write_folder(answers, q)
  train("--model", model)
  lines <- run("bin/cogdiag", "explain", path("model"))
  table <- read.table(text = lines[-seq_len(match("exercises:", lines))], header = TRUE, fill = TRUE)
  c(table[order(table$exercise), ], log_likelihood = read.table(text = grep("^log_likelihood", lines, value = TRUE))[[2]])
}

fit_cdm <- function(answers, q, tolerance, model = "dina") {
  din(answers, q, rule = toupper(model), conv.crit = tolerance, maxit = 5000, progress = FALSE)
}

estimates <- function(answers, q) {
  thinned <- t(replace(t(answers), seq(3, length(answers), by = 3), NA))
  one <- function(case, answers, model) {
    ours <- fit_cogdiag(answers, q, model)
    theirs <- fit_cdm(answers, q, 1e-7, model)
    gap <- max(abs(ours$guess - theirs$guess$est), abs(ours$slip - theirs$slip$est))
    data.frame(case, cogdiag = ours$log_likelihood, cdm = theirs$loglike, largest_gap = round(gap, 4))
  }
  rbind(one("dina", answers, "dina"), one("dina, a third missing", thinned, "dina"), one("dino", answers, "dino"))
}

# The samples are drawn from CDM's fit, because cogdiag does not print the share of each profile.
errors <- function(answers, q, samples = 200) {
  set.seed(1)
  truth <- fit_cdm(answers, q, 1e-5)
  meets <- truth$attribute.patt.splitted %*% t(q) == rep(rowSums(q), each = 2^ncol(q))
  chances <- t(ifelse(t(meets), 1 - truth$slip$est, truth$guess$est))
  refits <- replicate(samples, {
    profiles <- sample(nrow(chances), nrow(answers), replace = TRUE, prob = truth$attribute.patt$class.prob)
    refit <- fit_cogdiag(1 * (chances[profiles, ] > runif(length(answers))), q)
    c(refit$guess, refit$slip)
  })
  ours <- fit_cogdiag(answers, q)
  summarise <- function(source, reported) {
    ratios <- reported / apply(refits, 1, sd)
    data.frame(source, t(round(quantile(ratios, c(0, 0.1, 0.5, 0.9, 1)), 2)), within_a_quarter = mean(abs(ratios - 1) <= 0.25), check.names = FALSE)
  }
  rbind(summarise("cogdiag", c(ours$guess_se, ours$slip_se)), summarise("cdm", c(truth$guess$se, truth$slip$se)))
}

speed <- function(answers, q) {
  write_folder(answers, q)
  write.table(answers, path("answers"), sep = "", row.names = FALSE, col.names = FALSE)
  write.table(q, path("q"), sep = "", row.names = FALSE, col.names = FALSE)
  run("go", "build", "-o", path("timer"), "./bench/dina")
  seconds <- function(work) median(replicate(3, system.time(work())[["elapsed"]]))
  do.call(rbind, lapply(c(1e-3, 1e-5), function(tolerance) {
    cdm <- seconds(function() fit_cdm(answers, q, tolerance))
    fit <- as.numeric(run(path("timer"), "bin/cogdiag-plugin-dina", path("answers"), path("q"), tolerance))
    command <- seconds(function() train("--model", "dina", "--set", paste0("tolerance=", tolerance)))
    data.frame(tolerance, cdm, fit = round(fit, 4), ratio = round(cdm / fit, 1), command)
  }))
}

measure <- match.arg(commandArgs(TRUE)[1], c("estimates", "errors", "speed"))
for (name in names(sets)) {
  cat(name, "\n")
  print(do.call(measure, sets[[name]]), row.names = FALSE, digits = 8)
}
