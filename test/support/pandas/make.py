"""Writes files.json: small files as pandas and pyarrow write them, gzipped and in base64. Needs both packages."""

import base64
import gzip
import io
import json
import pathlib
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as parquet

files = {}


def keep(name, write):
    buffer = io.BytesIO()
    write(buffer)
    files[name] = base64.b64encode(gzip.compress(buffer.getvalue(), mtime=0)).decode()


def keep_frame(name, frame):
    keep(f"{name}.parquet", frame.to_parquet)
    keep(f"{name}.feather", frame.to_feather)


def periods(start, freq):
    return pd.PeriodIndex([start, None], freq=freq)


keep_frame("types", pd.DataFrame({
    "price": np.array([19.99, np.nan], "float32"),
    "half": np.array([0.1, np.nan], "float16"),
    "size": pd.Categorical(["large", None], ["small", "large"], ordered=True),
    "count": pd.array([7, None], "Int64"),
    "took": pd.to_timedelta(["200 days 00:00:01.000000001", None]),
    "seconds": pd.to_timedelta(["-90s", None]).as_unit("s"),
    "zoned": pd.to_datetime(["2027-01-02 21:00", None]).tz_localize("America/New_York"),
    "clock": pd.to_datetime(["2027-01-02 21:00", None]),
    "year": periods("2027", "Y"),
    "quarter": periods("2027Q3", "Q-MAR"),
    "month": periods("1969-02", "M"),
    "week": periods("2027-01-06", "W-WED"),
    "day": periods("2027-01-06", "D"),
    "hour": periods("2027-01-06 13:00", "h"),
    "nothing": [None, None],
}))
keep_frame("range-index", pd.DataFrame({"name": list("abc")}, pd.RangeIndex(10, 40, 10, name="id")))
keep_frame("stored-index", pd.DataFrame({"name": list("abc")}, pd.Index([3, 1, 7], name="id")))
part = pa.table(pd.DataFrame({"name": list("abc")}, pd.RangeIndex(1, 4, name="id"))).slice(1)
keep("part-of-range.parquet", lambda out: parquet.write_table(part, out))

nested = pa.table({
    "prices": pa.array([[19.99, 0.1]], pa.list_(pa.float32())),
    "lap": pa.array([{"n": 1, "took": 1500}], pa.struct([("n", pa.int8()), ("took", pa.duration("ms"))])),
    "tags": pa.array([["a", "b"]], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
    "id": pa.array([uuid.UUID(int=255).bytes], pa.uuid()),
})
keep("nested.parquet", lambda out: parquet.write_table(nested, out))
keep("nested.feather", lambda out: feather.write_feather(nested, out))

# Buffers of several LZ4 blocks, in two batches.
rows = np.arange(70_000)
long = pd.DataFrame({"n": rows % 251, "text": [f"row {n % 13}" if n % 5000 == 1 else None for n in rows]})
keep("long-lz4.feather", long.to_feather)
keep("long-zstd.feather", lambda out: long.to_feather(out, compression="zstd"))
# One batch that unpacks to 40 MB.
wide = pd.DataFrame({f"c{column}": (rows[:65_536] // 30_000).astype("int64") for column in range(80)})
keep("wide.feather", wide.to_feather)

pathlib.Path(__file__).with_name("files.json").write_text(json.dumps(files, indent=2) + "\n")
