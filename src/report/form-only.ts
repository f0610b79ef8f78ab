/** Goes beside every verdict on these jobs, since "usable" would otherwise be read as "right". None if there is no such job. */
export function formOnlyCaution(jobs: readonly { job: string; form_only: boolean }[]): string[] {
  const names = jobs.filter(({ form_only }) => form_only).map(({ job }) => job);
  if (names.length === 0) return [];
  const has = names.length > 1 ? "have" : "has";
  return [
    `${names.join(", ")} ${has} only checks of form, so a wrong answer of the right shape passes. swapgate curate adds checks of content.`,
  ];
}
