"""The peer of our pages: one filter and one chart of the sample, with Streamlit alone."""

import altair as alt
import pandas as pd
import streamlit as st


@st.cache_data
def sample() -> pd.DataFrame:
    return pd.read_csv("sample_data/simulated_study.csv")


trials = sample()
st.title("A bare page")
levels = st.sidebar.multiselect(
    "Difficulty", range(1, 6), int(st.query_params.get("difficulty", 1))
)
kept = trials[trials["difficulty"].isin(levels)]
st.sidebar.container(key="remaining").caption(f"{len(kept):,} trials")
means = kept.groupby(["agent", "participant"], as_index=False)[["correct", "confidence"]].mean()
st.altair_chart(alt.Chart(means).mark_point().encode(x="correct", y="confidence", color="agent"))
