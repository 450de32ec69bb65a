"""Trajectories to crossings, speeds, visits and heatmaps."""
