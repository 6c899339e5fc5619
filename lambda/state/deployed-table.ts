import { dynamoTable } from './dynamo-table';
import { environment, lazy } from '../runtime/deployment';

export const deployedTable = lazy(() => dynamoTable(environment('TABLE_NAME')));
