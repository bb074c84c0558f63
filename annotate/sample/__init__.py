"""Model-written projects to try the product on, with work by simulated annotators."""
