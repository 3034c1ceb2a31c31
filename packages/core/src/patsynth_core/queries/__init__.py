"""The query language of searches, labels' queries and `--where`.

`parse_query` and `parse_label_query` read a query, or raise a `QueryError` that points at the
fault. A `TextIndex` finds the patents that match by their text and codes, and `matching_words`
says which words of one patent matched. `patsynth.patents.search.PatentSearch` adds numbers,
applicants, facts and labels.
"""

from patsynth_core.queries.index import TextIndex, matching_words
from patsynth_core.queries.syntax import (
    Query,
    QueryError,
    check_queries,
    parse_label_query,
    parse_query,
)

__all__ = [
    "Query",
    "QueryError",
    "TextIndex",
    "check_queries",
    "matching_words",
    "parse_label_query",
    "parse_query",
]
