// Paths of files, as the presence names them.
export const nameOf = (path: string): string => path.split(/[/\\]/).at(-1) ?? "";

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.length - nameOf(path).length - 1));

export const inFolder = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

export const extensionOf = (path: string): string => /\.([^./\\]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";

/** The file that a relative URL names, seen from a folder. With a leading slash it starts at BOR Home. */
export function homePathOf(href: string, folder = ""): string {
  const path = href.replace(/[?#].*/s, "");
  const names = path === "" || path.startsWith("/") || folder === "" ? [] : folder.split("/");
  for (const name of path.split("/")) {
    if (name === "..") names.pop();
    else if (name !== "." && name !== "") names.push(decoded(name));
  }
  return names.join("/");
}

function decoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name; // It may hold a plain percent sign.
  }
}
