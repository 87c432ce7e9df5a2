"""The experiments: config, designs, jobs, the Parquet store and the scorecard."""
