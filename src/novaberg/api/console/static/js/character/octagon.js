// The eight sectors of the emotions, and whether each feels good or bad.
export const SECTORS = [
  { emotions: ["joy", "enthusiasm"], sign: 1 },
  { emotions: ["contentment", "gratitude"], sign: 1 },
  { emotions: ["stress", "uncertainty"], sign: -1 },
  { emotions: ["surprise", "wonder"], sign: 0 },
  { emotions: ["sadness", "despair"], sign: -1 },
  { emotions: ["frustration", "disappointment"], sign: -1 },
  { emotions: ["annoyance", "rage"], sign: -1 },
  { emotions: ["hope", "curiosity"], sign: 1 },
];

export const signOf = (emotion) => SECTORS.find((one) => one.emotions.includes(emotion))?.sign ?? 0;
export const SPEAKERS = ["user", "assistant"];
