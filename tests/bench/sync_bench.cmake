target_sources(sync_bench PRIVATE sync/readers.c sync/trial.c)
