"""The `expect` language: parser, units, one evaluator, intervals. Pure."""
