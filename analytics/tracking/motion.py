"""A constant-velocity Kalman filter for one coordinate."""

from dataclasses import dataclass


@dataclass(slots=True)
class Axis:
    position: float
    velocity: float
    position_variance: float
    velocity_variance: float
    covariance: float = 0.0

    def predict(self, elapsed_s: float, jitter: float) -> None:
        """`jitter` is the deviation by which the velocity wanders in a second."""
        noise = jitter**2 * abs(elapsed_s)
        self.position += self.velocity * elapsed_s
        self.position_variance += elapsed_s * (
            2 * self.covariance + elapsed_s * (self.velocity_variance + noise / 3)
        )
        self.covariance += elapsed_s * (self.velocity_variance + noise / 2)
        self.velocity_variance += noise

    def correct(self, measured: float, deviation: float) -> None:
        total = self.position_variance + deviation**2
        position_gain, velocity_gain = self.position_variance / total, self.covariance / total
        surprise = measured - self.position
        self.position += position_gain * surprise
        self.velocity += velocity_gain * surprise
        self.velocity_variance -= velocity_gain * self.covariance
        self.covariance *= 1 - position_gain
        self.position_variance *= 1 - position_gain
