import { dynamoTable } from './dynamo-table';
import { environment } from '../runtime/environment';
import { lazy } from '../../core/util/lazy';

export const deployedTable = lazy(() => dynamoTable(environment('TABLE_NAME')));
