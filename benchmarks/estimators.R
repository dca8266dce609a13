# The R side of estimators.py: Rscript estimators.R TASK FILE NUMBER [MTRY]
# NUMBER counts the trees, or the hold-outs.
suppressMessages({ library(glmnet); library(ranger) })
args <- commandArgs(trailingOnly = TRUE)
task <- args[1]
table <- read.csv(args[2], stringsAsFactors = TRUE)
x <- table[names(table) != "y"]
if (!any(sapply(x, is.factor))) x <- as.matrix(x)
y <- if (task == "regression") table$y else factor(table$y)

forest <- function(rows, trees, mtry, ...) {
  ranger(x = x[rows, ], y = y[rows], num.trees = trees, mtry = mtry, probability = is.factor(y),
         min.node.size = if (is.factor(y)) 10 else 5,
         respect.unordered.factors = if (is.matrix(x)) "ignore" else "order",
         num.threads = parallel::detectCores(), verbose = FALSE, ...)
}
path <- function(rows) cv.glmnet(x[rows, ], y[rows], family = "binomial", alpha = 0.75, nfolds = 10)

set.seed(1)
took <- system.time(fit <- switch(task,
  classes = ,
  regression = forest(seq_along(y), as.integer(args[3]), as.integer(args[4])),
  path = path(seq_along(y)),
  holdouts = for (i in seq_len(as.integer(args[3]))) {
    out <- sample(length(y), 500)
    predict(path(-out), x[out, ], s = "lambda.min", type = "response")
    predict(forest(-out, 1000, 2, oob.error = FALSE), x[out, ])
  }
))
# The squared error out of bag, as estimators.py computes it for the others.
error <- switch(task,
  regression = fit$prediction.error,
  classes = mean(rowSums((fit$predictions - outer(y, colnames(fit$predictions), "=="))^2), na.rm = TRUE),
  0
)
cat(sprintf('{"wall": %f, "cpu": %f, "error": %f}\n',
            took[["elapsed"]], took[["user.self"]] + took[["sys.self"]], error))
