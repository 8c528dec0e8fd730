"""How far the simulated customer and a domain's detectors agree with what people really did."""
