// Takes the place of the SDK's credential chain in the handlers' bundles. Lambda passes credentials in the environment,
// and the rest of the chain (profiles, SSO, instance metadata) would only lengthen each cold start.
export { fromEnv as defaultProvider } from '@aws-sdk/credential-provider-env';
