"""Fits summaries with the monge binary on the executors, and lays the results out as columns."""

import io
import subprocess
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from monge_summary import Refusal
from pyspark import SparkFiles
from pyspark.sql import DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import StringType, StructField, StructType

COMPONENT = "family: string, weight: double, params: map<string, double>, stderr: map<string, double>"
ESTIMATE = "at: double, period: double, recorded: boolean, value: double, stderr: double, lower: double, upper: double"
FIELDS = {
    "n": "double",
    "status": "string",
    "verdict": "struct<grade: string, reason: string>",
    "components": f"array<struct<{COMPONENT}>>",
    "quantile": f"array<struct<{ESTIMATE}>>",
    "return_level": f"array<struct<{ESTIMATE}>>",
    "loglik": "double",
    "aic": "double",
    "bic": "double",
    "w2": "double",
    "warnings": "array<string>",
    "error": "string",
}

# monge refuses a file with no observations, so a spare group gives it one. Then every group gets a line.
HEAD = b"group,lower,upper,count\n-1,0,0,1\n"


def run_fit(monge: str, flags: list[str], rows: bytes = b"", groups: int = 0) -> list[str]:
    """The JSON of each group, from CSV rows whose groups are numbered from 0. With none, it checks the flags."""
    command = [monge, "fit", "-", "--by=group", "--json", *flags]
    done = subprocess.run(command, input=HEAD + rows, capture_output=True, check=False)
    lines = done.stdout.splitlines()
    if done.returncode not in (0, 1) or len(lines) != groups + 1:
        raise Refusal(f"monge fit ended with status {done.returncode}: {done.stderr.decode(errors='replace').strip()}")
    return ["{" + line.decode().partition(",")[2] for line in lines[1:]]


def fit_batches(shipped: str, flags: list[str], batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Runs one process for each batch of groups. It sees their positions, and never their keys."""
    for batch in batches:
        buckets, rows = batch.column("buckets"), io.BytesIO()
        table = pa.Table.from_struct_array(buckets.flatten()).add_column(0, "group", pc.list_parent_indices(buckets))
        pyarrow.csv.write_csv(table, rows, pyarrow.csv.WriteOptions(include_header=False))
        fits = run_fit(SparkFiles.get(shipped), flags, rows.getvalue(), len(batch))
        yield batch.drop_columns("buckets").append_column("json", pa.array(fits, pa.string()))


def fit(summary: DataFrame, keys: list[str], monge: Path, flags: list[str]) -> DataFrame:
    """Gives the keys, family, FIELDS and model."""
    spark = summary.sparkSession
    spark.sparkContext.addFile(monge.as_uri())
    threads = spark.sparkContext.getConf().get("spark.task.cpus", "1")
    # Left to itself, Spark would merge these small partitions, though each is much work.
    tasks = int(str(spark.conf.get("spark.sql.shuffle.partitions")))
    spread = summary.repartition(tasks, *keys) if keys else summary
    groups = spread.groupBy(*keys).agg(sql.collect_list(sql.struct("lower", "upper", "count")).alias("buckets"))
    schema = StructType([*groups.schema.fields[:-1], StructField("json", StringType())])
    fits = groups.mapInArrow(partial(fit_batches, monge.name, [f"--threads={threads}", *flags]), schema)
    fields = ", ".join(f"{name} {kind}" for name, kind in FIELDS.items())
    parsed = fits.withColumn("fit", sql.from_json("json", fields, {"mode": "FAILFAST"}))
    model = sql.when(sql.col("fit.error").isNull(), sql.col("json"))
    return parsed.select(*keys, sql.col("fit.components")[0]["family"].alias("family"), "fit.*", model.alias("model"))
