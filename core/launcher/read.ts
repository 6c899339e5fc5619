// The readers for answers of the AWS APIs.
export type { Identity } from './descriptor';
export { readPipe } from './kinds/pipe';
export { readRuleTarget } from './kinds/rule';
export { readSchedule } from './kinds/schedule';
export { readService } from './kinds/service';
export { aimsAtEcs } from './target-arn';
