export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  // p-map is an ES module, and parts of the SDK use import(), which jest cannot load untransformed.
  transformIgnorePatterns: [
    '/dist/(?!.*node_modules)',
    '/node_modules/(?!p-map/|@smithy/node-http-handler/|@aws-sdk/credential-provider-node/)',
  ],
  setupFiles: ['<rootDir>/test/support/setup.ts'],
  testTimeout: 120_000,
  maxWorkers: 2,
};
