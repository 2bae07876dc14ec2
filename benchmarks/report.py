def report(subject: str, figure: str, target: str = "", *, met: bool | None = None) -> None:
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"  {subject:<36} {figure:<52} {target:<12} {verdict}".rstrip(), flush=True)
