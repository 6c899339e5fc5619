/**
 * Limits `kms:Decrypt` to what event buses, Pipes, Scheduler and Step Functions encrypted, so that a key's other uses
 * stay closed. A bus's key encrypts the patterns and targets of its rules.
 * The guide to Pipes spells its encryption context in both ways, and does not say that `kms:ViaService` is set.
 */
export const LAUNCHER_DECRYPT_CONDITION = {
  'ForAnyValue:StringEquals': {
    'kms:EncryptionContextKeys': [
      'aws:events:event-bus:arn',
      'aws:pipe:arn',
      'aws:pipes:arn',
      'aws:scheduler:schedule:arn',
      'aws:states:stateMachineArn',
    ],
  },
};
