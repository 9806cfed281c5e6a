"""The service as one would usually write it: FastAPI, pandas, scikit-learn and SQLAlchemy on SQLite."""

import io
import os
import time
from typing import Annotated, Any

import pandas as pd
from fastapi import Body, FastAPI, Header, HTTPException
from sklearn.mixture import BayesianGaussianMixture
from sklearn.preprocessing import StandardScaler
from sqlalchemy import Column, Float, Integer, MetaData, String, Table, create_engine, insert

app = FastAPI()
engine = create_engine(f"sqlite:///{os.environ['OCCUPANCY_DATA_DIR']}/peer.db", connect_args={"timeout": 60})
live = Table(
    "live",
    MetaData(),
    Column("id", Integer, primary_key=True),
    Column("at", Float),
    Column("sensor", String),
    Column("value", Float),
)
live.create(engine)
with engine.connect() as setup:
    setup.exec_driver_sql("PRAGMA journal_mode=WAL")  # its fastest durable setting, and ours
fitted: dict[str, Any] = {}

Csv = Annotated[bytes, Body(media_type="text/csv")]
Key = Annotated[str, Header(alias="authorization")]


def _check(key: str) -> None:
    if key != f"Bearer {os.environ['OCCUPANCY_API_KEY']}":
        raise HTTPException(401)


def _features(frame: pd.DataFrame) -> Any:
    return frame.drop(columns="timestamp").ffill().bfill().to_numpy()


@app.get("/health")
def health() -> dict[str, str]:
    return {"status": "ok"}


@app.post("/fit")
def fit(body: Csv, key: Key, space: str) -> dict[str, str]:
    _check(key)
    frame = pd.read_csv(io.BytesIO(body), parse_dates=["timestamp"])
    frame.to_sql(space, engine)
    scaler = StandardScaler().fit(rows := _features(frame))
    mixture = BayesianGaussianMixture(n_components=16, random_state=0).fit(scaler.transform(rows))
    fitted[space] = (scaler.mean_, scaler.scale_, mixture, mixture.means_.sum(axis=1) > 0)
    return {"status": "succeeded"}


@app.get("/predict")
def predict(key: Key, space: str, co2: float, desk_power: float, illuminance: float, motion: float) -> dict[str, Any]:
    _check(key)
    mean, scale, mixture, occupied = fitted[space]
    shares = mixture.predict_proba(([[co2, desk_power, illuminance, motion]] - mean) / scale)[0]
    probability = float(shares[occupied].sum())
    return {"occupied": probability > 0.5, "probability": probability, "cluster": int(shares.argmax())}


@app.post("/predict")
def predict_batch(body: Csv, key: Key, space: str) -> dict[str, Any]:
    _check(key)
    mean, scale, mixture, occupied = fitted[space]
    frame = pd.read_csv(io.BytesIO(body))
    shares = mixture.predict_proba((_features(frame) - mean) / scale)
    probability = shares[:, occupied].sum(axis=1)
    answers = {"at": frame["timestamp"], "occupied": probability > 0.5, "probability": probability}
    return {"predictions": pd.DataFrame(answers | {"cluster": shares.argmax(axis=1)}).to_dict("records")}


@app.post("/readings")
def record(reading: dict[str, float], key: Key) -> dict[str, bool]:
    _check(key)
    [(sensor, value)] = reading.items()
    with engine.begin() as connection:
        connection.execute(insert(live), {"at": time.time(), "sensor": sensor, "value": value})
    return {"stored": True}
