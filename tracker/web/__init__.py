"""The pages: one self-contained report, and the same served live."""
