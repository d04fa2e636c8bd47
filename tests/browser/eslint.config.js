import js from '@eslint/js';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'createContextualFragment'];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      'no-restricted-properties': [
        'error',
        ...markup.map((property) => ({ property, message: 'What comes from a file is only ever shown as text.' })),
      ],
    },
  },
  { files: ['tests/browser/**'], languageOptions: { globals: globals.node } },
];
