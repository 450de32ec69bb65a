"""The app, for `streamlit run app.py`. `groundtrace serve` starts the same one."""

import streamlit as st

from analytics.ui.server import app_arguments

app = st.App(**app_arguments())
