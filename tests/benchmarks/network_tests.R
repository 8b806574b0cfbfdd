# The published definitions of IsingFit, NetworkComparisonTest and bootnet's
# CS coefficient, worked with glmnet. Couplings are on the -1/+1 scale.
#
#   Rscript network_tests.R time FILE     seconds for one fit
#   Rscript network_tests.R agree FILE    the figures in test_comparison.py
#
# FILE is a CSV table of 0 and 1. For "agree", its first column is the group.
suppressMessages(library(glmnet))

network <- function(x, gamma = 0.25) {
  d <- ncol(x)
  nodewise <- matrix(0, d, d)
  for (i in 1:d) {
    path <- glmnet(x[, -i], x[, i], family = "binomial")
    ebic <- deviance(path) + path$df * (log(nrow(x)) + 2 * gamma * log(d - 1))
    nodewise[i, -i] <- path$beta[, which.min(ebic)]
  }
  (nodewise + t(nodewise)) / 8 * (nodewise != 0 & t(nodewise) != 0)
}

contrast <- function(x, first) {
  a <- network(x[first, ])
  b <- network(x[!first, ])
  c(largest = max(abs(a - b)), strength = sum(abs(a) - abs(b)) / 2)
}

arguments <- commandArgs(trailingOnly = TRUE)
x <- as.matrix(read.csv(arguments[2]))
set.seed(1)
if (arguments[1] == "time") {
  invisible(network(x))
  print(system.time(for (k in 1:20) network(x))[["user.self"]] / 20)
} else {
  first <- x[, 1] == 1
  x <- x[, -1]
  observed <- contrast(x, first)
  permuted <- replicate(300, contrast(x, sample(first)))
  print(rbind(observed, p = rowMeans(abs(permuted) >= abs(observed))))
  strength <- rowSums(abs(network(x)))
  dropped <- seq(0.05, 0.75, length.out = 10)
  r <- sapply(dropped, function(q) replicate(40, {
    some <- sample(nrow(x), round((1 - q) * nrow(x)))
    cor(rowSums(abs(network(x[some, ]))), strength)
  }))
  r[is.na(r)] <- 0
  print(round(rbind(mean = colMeans(r), sd = apply(r, 2, sd)), 3))
  print(c(cs = max(0, dropped[colMeans(r > 0.7) > 0.95])))
}
