// Writes the API's types: node generate.js openapi.json src/schema.ts
import { readFileSync, writeFileSync } from "node:fs";
import { argv } from "node:process";
import openapiTS, { astToString, COMMENT_HEADER } from "openapi-typescript";

// The document loosens its unions for Go and C#. TypeScript can have their exact forms.
const document = JSON.parse(readFileSync(argv[2], "utf8"), (_, value) => value?.["x-exact"] ?? value);
writeFileSync(argv[3], COMMENT_HEADER + astToString(await openapiTS(document, { defaultNonNullable: false })));
