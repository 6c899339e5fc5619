import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';
import { oneWayImports, SOURCE_FOLDERS } from './eslint.folders.mjs';

const IMPURE = {
  regex: '^(node:(?!crypto$)|@aws-sdk/|aws-cdk-lib)',
  message: 'core/ is pure: no I/O, no SDK, no CDK.',
};
const OFFLINE = { regex: '^@aws-sdk/', message: 'iac/ reads files, and needs no AWS access.' };
const barring = (folder, pattern) => ({
  files: [`${folder}/**`],
  rules: { 'no-restricted-imports': ['error', { patterns: [pattern] }] },
});

export default defineConfig(
  { ignores: ['dist', 'cdk.out', '.tools'] },
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      curly: ['error', 'multi-line'],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: SOURCE_FOLDERS.map((folder) => `${folder}/**`),
    plugins: { folders: { rules: { 'one-way-imports': oneWayImports } } },
    rules: { 'folders/one-way-imports': 'error' },
  },
  barring('core', IMPURE),
  barring('iac', OFFLINE),
  {
    files: ['core/**'],
    rules: { 'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: 'Pass the time in.' }] },
  },
  {
    files: ['test/**', '*.mjs', 'scripts/*.mjs'],
    languageOptions: { globals: { require: 'readonly', process: 'readonly' } },
    extends: [tseslint.configs.disableTypeChecked],
    rules: {
      '@typescript-eslint/explicit-function-return-type': 'off',
      '@typescript-eslint/no-require-imports': 'off',
    },
  },
);
