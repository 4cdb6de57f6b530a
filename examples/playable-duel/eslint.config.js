import js from "@eslint/js";

// tsc finds undefined names, and knows those of Node and of browsers.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
