import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  {
    files: ['src/**'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  { files: ['bench/*.js', 'example/*.js', 'test/*.js', '*.mjs'], languageOptions: { globals: globals.node } },
  { files: ['*/page/*.js', 'test/*.test.js'], languageOptions: { globals: globals.browser } },
);
