"""Run the judge: find and load derivations, and check their steps in processes that can be killed.

The main process (`session`, `plan`, `selection`, `schedule`, `pool`, `process`, `cache`, `watch`)
never imports SymPy or a user's file. Workers (`worker`, `tasks`, `loading`, `importer`,
`fingerprint`) do both, and send back only frozen records.
"""
