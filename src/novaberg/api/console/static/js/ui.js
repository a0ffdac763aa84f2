// Preact with tagged templates, so that there is no build step. Values in them are always text.
export const { createContext, render } = preact;
export const { useContext, useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } = preactHooks;
export const html = htm.bind(preact.h);
