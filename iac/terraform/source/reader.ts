// Reads each folder of Terraform source once, for all the plans and roots of a check.
import { remember } from '../../../core/util/collections';
import { FileError } from '../../text/file-error';
import { TooMuchWork } from '../hcl/budget';
import { ProjectFiles } from './file-functions';
import { type Folder, readFolder, shownPath } from './folder';
import { type Module, readModules } from './modules';

/** Gives what `read` gives, or the reason why the source in the folder could not be evaluated. */
export function orError<T>(folder: string, read: () => T): T | FileError {
  try {
    return read();
  } catch (error) {
    if (error instanceof FileError) return error;
    const fix = 'look for a value or a module that is made from itself, or doubles at each step';
    if (error instanceof TooMuchWork) return new FileError(folder, `not evaluated, since ${error.message}; ${fix}`);
    if (error instanceof RangeError) {
      return new FileError(folder, `not evaluated, since it is nested too deeply; ${fix}`);
    }
    throw error;
  }
}

/** Source that is wrong does not stop the check: the files are checked without it, and `errors` says why. */
export class SourceReader {
  readonly errors = new Set<FileError>();
  /** The real paths of the files that the source has read, such as templates. They are checked as a part of it. */
  readonly usedFiles = new Set<string>();
  private readonly folders = new Map<string, Folder | FileError>();
  private readonly modules = new Map<string, Module | FileError>();

  /** `checkedFolders` are those that the source may read files from. */
  constructor(private readonly checkedFolders: readonly string[]) {}

  rootAt(folder: string): Module | FileError {
    const folderAt = (path: string): Folder => {
      const read = remember(this.folders, path, () => orError(shownPath(path), () => readFolder(path)));
      if (read instanceof FileError) throw read;
      return read;
    };
    return remember(this.modules, folder, () => orError(folder, () => readModules(folder, folderAt)));
  }

  filesOf(root: Module): ProjectFiles {
    return new ProjectFiles(root, this.checkedFolders, this.usedFiles);
  }
}
