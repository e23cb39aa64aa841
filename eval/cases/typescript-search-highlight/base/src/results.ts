export interface Result {
  id: number;
  title: string;
}

export function showResults(list: HTMLElement, query: string, results: Result[]): void {
  list.setAttribute("aria-label", `Results for ${query}`);
  list.replaceChildren(
    ...results.map((result) => {
      const link = document.createElement("a");
      link.href = `/articles/${result.id}`;
      link.textContent = result.title;
      const item = document.createElement("li");
      item.append(link);
      return item;
    }),
  );
}
